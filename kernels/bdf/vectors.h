// Kernels that work point by point, for any degree. A team has one group of elements.
// `share` is 1 over a node's number of copies.
#pragma once

#include "kernels/bdf/element_sums.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_KERNEL multiply_fields(Team team, Layout layout, int components, TERCET_IN(Real) factors,
                              TERCET_IN(Real) field, TERCET_OUT(Real) result) {
  BDF_FOR_POINTS(team, layout, point) {
    BDF_FOR_COMPONENTS(layout, components, point, at)
      store_pack(result, at, load_pack(factors, point) * load_pack(field, at));
  }
}

// terms += B force
TERCET_KERNEL add_force(Team team, Layout layout, TERCET_IN(Real) mass, TERCET_IN(Real) force,
                        TERCET_INOUT(Real) terms) {
  BDF_FOR_POINTS(team, layout, at) {
    store_vector(layout, terms, at,
                 add_scaled(load_pack(mass, at), load_vector(layout, force, 0, at),
                            load_vector(layout, terms, 0, at)));
  }
}

// terms += B b s, for the vector b = (bx, by, bz) and the scalar s, which is 1 if it is empty.
TERCET_KERNEL add_along(Team team, Layout layout, double bx, double by, double bz,
                        TERCET_IN(Real) mass, TERCET_IN(Real) scalar, TERCET_INOUT(Real) terms) {
  BDF_FOR_POINTS(team, layout, at) {
    store_vector(
        layout, terms, at,
        add_scaled(load_pack(mass, at) * (is_given(scalar) ? load_pack(scalar, at) : splat(1)),
                   vector_of(splat(bx), splat(by), splat(bz)), load_vector(layout, terms, 0, at)));
  }
}

// The product of a field with each of the first `count` components of a set, counting nodes once.
TERCET_KERNEL dot_products(Team team, Layout layout, int count, TERCET_IN(int) halt,
                           TERCET_IN(Real) share, TERCET_IN(Real) field, TERCET_IN(Real) set,
                           TERCET_PARTIALS(double) sums) {
  if (is_halted(halt)) return;
  for (int j = 0; j < count; ++j) {
    Pack sum = splat(0);
    BDF_FOR_POINTS(team, layout, at) {
      sum = fma(load_pack(share, at) * load_pack(field, at), load_pack(set, at + j * layout.stride),
                sum);
    }
    store_sums(team, layout, sum, sums, j);
  }
}
TERCET_FLOPS(dot_products, 3)  // for each component of the set

// field = keep field + sign times the sum over j < count of coefficient j times component j of a
// set. Without coefficients, each is 1.
TERCET_KERNEL add_combination(Team team, Layout layout, Real keep, double sign, int count,
                              TERCET_IN(double) coefficients, TERCET_IN(Real) set,
                              TERCET_INOUT(Real) field) {
  BDF_FOR_POINTS(team, layout, at) {
    Pack sum = keep != 0 ? keep * load_pack(field, at) : splat(0);
    TERCET_ACROSS_ARRAYS
    for (int j = 0; j < count; ++j) {
      const double coefficient = is_given(coefficients) ? sign * coefficients[j] : sign;
      sum = fma(splat(coefficient), load_pack(set, at + j * layout.stride), sum);
    }
    store_pack(field, at, sum);
  }
}
TERCET_FLOPS(add_combination, 1)  // the count depends on the arguments, so the host scales `points`

// For `count` solutions x_j and their images K x_j: each x_j . residual, and then each
// x_j . K x_newest.
TERCET_KERNEL ring_products(Team team, Layout layout, int count, int newest,
                            TERCET_IN(Real) weights, TERCET_IN(Real) residual,
                            TERCET_IN(Real) solutions, TERCET_IN(Real) images,
                            TERCET_PARTIALS(double) sums) {
  enum { AT_ONCE = 4 };  // solutions, which then share the other three loads
  for (int first = 0; first < count; first += AT_ONCE) {
    Pack with_residual[AT_ONCE], with_image[AT_ONCE];
    BDF_UNROLLED(k, AT_ONCE) with_residual[k] = with_image[k] = splat(0);
    BDF_FOR_POINTS(team, layout, at) {
      const Pack weight = load_pack(weights, at), r = weight * load_pack(residual, at);
      const Pack image = weight * load_pack(images, at + newest * layout.stride);
      BDF_UNROLLED(k, AT_ONCE) {
        const Pack x = load_pack(solutions, at + smaller(first + k, count - 1) * layout.stride);
        with_residual[k] = fma(x, r, with_residual[k]);
        with_image[k] = fma(x, image, with_image[k]);
      }
    }
    BDF_UNROLLED(k, AT_ONCE) {
      store_sums(team, layout, with_residual[k], sums, smaller(first + k, count - 1));
      store_sums(team, layout, with_image[k], sums, count + smaller(first + k, count - 1));
    }
  }
}
TERCET_FLOPS(ring_products, 4.5)  // for each solution

TERCET_KERNEL fill_zeros(Team team, Layout layout, int components, TERCET_OUT(Real) field) {
  BDF_FOR_POINTS(team, layout, point) {
    BDF_FOR_COMPONENTS(layout, components, point, at) store_pack(field, at, splat(0));
  }
}

// Fills `to` from its component `first` on.
TERCET_KERNEL scale_into(Team team, Layout layout, int components, int first, Real factor,
                         TERCET_IN(Real) from, TERCET_OUT(Real) to) {
  BDF_FOR_POINTS(team, layout, point) {
    BDF_FOR_COMPONENTS(layout, components, point, at)
      store_pack(to, at + first * layout.stride, factor * load_pack(from, at));
  }
}

// Scales a field, and makes it component `count` of a set.
TERCET_KERNEL scale_and_append(Team team, Layout layout, Real factor, int count,
                               TERCET_INOUT(Real) field, TERCET_OUT(Real) set) {
  BDF_FOR_POINTS(team, layout, at) {
    const Pack value = factor * load_pack(field, at);
    store_pack(field, at, value);
    store_pack(set, at + count * layout.stride, value);
  }
}
TERCET_FLOPS(scale_and_append, 1)

// field += factor other
TERCET_KERNEL add_multiple(Team team, Layout layout, int components, double factor,
                           TERCET_IN(Real) other, TERCET_INOUT(Real) field) {
  BDF_FOR_POINTS(team, layout, point) {
    BDF_FOR_COMPONENTS(layout, components, point, at) {
      store_pack(field, at, fma(splat(factor), load_pack(other, at), load_pack(field, at)));
    }
  }
}
TERCET_FLOPS(add_multiple, 2)

// field += total/divisor
TERCET_KERNEL add_constant(Team team, Layout layout, TERCET_IN(double) total, double divisor,
                           TERCET_INOUT(Real) field) {
  const Pack amount = splat(total[0] / divisor);
  BDF_FOR_POINTS(team, layout, at) {
    store_pack(field, at, load_pack(field, at) + amount);
  }
}

// With e = field - shift in one component, less `other` unless that is empty: the weighted sums of
// e and of its square, and the largest |e|.
typedef struct {
  TERCET_IN(Real) weights;
  TERCET_IN(Real) field;
  TERCET_IN(Real) other;
  TERCET_PARTIALS(double) sums;  // two parts
  TERCET_PARTIALS(double) maxima;
} MomentSums;

TERCET_KERNEL moments(Team team, Layout layout, int component, Real shift, MomentSums op) {
  Pack first = splat(0), second = splat(0), largest = splat(0);
  BDF_FOR_POINTS(team, layout, point) {
    const Index at = point + component * layout.stride;
    const Pack e =
        load_pack(op.field, at) - (is_given(op.other) ? load_pack(op.other, at) : splat(0)) - shift;
    const Pack weighted = load_pack(op.weights, point) * e;
    first += weighted;
    second = fma(weighted, e, second);
    largest = greater(fabs(e), largest);
  }
  store_sums(team, layout, first, op.sums, 0);
  store_sums(team, layout, second, op.sums, 1);
  reduce_elements(team, layout, team_index(team), largest, LARGEST, op.maxima, 0);
}

// Each element's largest |q - (w1 q1 + w2 q2 + w3 q3)| and |q - centre|, over all components.
typedef struct {
  TERCET_IN(Real) q;
  TERCET_IN(Real) q1;
  TERCET_IN(Real) q2;
  TERCET_IN(Real) q3;
  TERCET_PARTIALS(double) from_levels;
  TERCET_PARTIALS(double) from_centre;
} DepartureMaxima;

TERCET_KERNEL departures(Team team, Layout layout, int components, Levels weights, Real centre,
                         DepartureMaxima op) {
  Pack error = splat(0), size = splat(0);
  BDF_FOR_POINTS(team, layout, point) {
    BDF_FOR_COMPONENTS(layout, components, point, at) {
      const Pack sum = splat(weights.newest) * load_pack(op.q1, at) +
                       splat(weights.older) * load_pack(op.q2, at) +
                       splat(weights.oldest) * load_pack(op.q3, at);
      error = greater(fabs(load_pack(op.q, at) - sum), error);
      size = greater(fabs(load_pack(op.q, at) - centre), size);
    }
  }
  reduce_elements(team, layout, team_index(team), error, LARGEST, op.from_levels, 0);
  reduce_elements(team, layout, team_index(team), size, LARGEST, op.from_centre, 0);
}

// Gives each line of n points along t its mean. The quadrature's `weights` sum to 2. A line that is
// constant keeps its bits, and so the copies of a node stay equal.
TERCET_KERNEL average_across_layer(Team team, Layout layout, int n, int components,
                                   TERCET_IN(Real) weights, TERCET_INOUT(Real) field) {
  TERCET_FOR_EACH(team, line, 0, components * n * n) {
    const Index start = group_start(layout, team_index(team)) + line / (n * n) * layout.stride;
    const int first = line % (n * n);
    const Pack lowest = BDF_GET(field, start, first);
    Pack excess = splat(0);
    TERCET_IN_ORDER
    for (int k = 1; k < n; ++k)
      excess += weights[k] * (BDF_GET(field, start, first + k * n * n) - lowest);
    for (int k = 0; k < n; ++k)
      BDF_PUT(field, start, first + k * n * n, lowest + splat(0.5) * excess);
  }
}

TERCET_KERNELS_END

// Kernels that work point by point, for any degree. A team has one batch of elements, unless the
// kernel goes through a list. `share` is 1 over a node's number of copies.
#pragma once

#include "kernels/bdf/batch.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// oldest = ab1 current + ab2 older + ab3 oldest
TERCET_KERNEL extrapolate(Team team, Layout layout, int components, double ab1, double ab2,
                          double ab3, TERCET_IN(double) current, TERCET_IN(double) older,
                          TERCET_INOUT(double) oldest) {
  BDF_FOR_POINTS(team, layout, point) {
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      store_pack(
          oldest, at,
          ab1 * load_pack(current, at) + ab2 * load_pack(older, at) + ab3 * load_pack(oldest, at));
    }
  }
}

// terms += B force
TERCET_KERNEL add_force(Team team, Layout layout, TERCET_IN(double) mass, TERCET_IN(double) force,
                        TERCET_INOUT(double) terms) {
  BDF_FOR_POINTS(team, layout, at) {
    store_vector(layout, terms, at,
                 add_scaled(load_pack(mass, at), load_vector(layout, force, 0, at),
                            load_vector(layout, terms, 0, at)));
  }
}

// Lists of wall points hold their components together.
TERCET_KERNEL set_walls(Team team, Layout layout, Index count, int components,
                        TERCET_IN(int) addresses, TERCET_IN(double) values,
                        TERCET_OUT(double) field) {
  TERCET_FOR_SHARE(team, k, count) {
    for (int c = 0; c < components; ++c) {
      field[c * layout.stride + addresses[k]] = values[k * components + c];
    }
  }
}

// source -= factor nA . u
TERCET_KERNEL subtract_wall_flux(Team team, Index count, double factor, TERCET_IN(int) addresses,
                                 TERCET_IN(double) areas, TERCET_IN(double) velocities,
                                 TERCET_INOUT(double) source) {
  TERCET_FOR_SHARE(team, k, count) {
    double flux = 0;
    for (Index m = 3 * k; m < 3 * k + 3; ++m) flux += areas[m] * velocities[m];
    source[addresses[k]] -= factor * flux;
  }
}

// 1/(h1 diag A + h2 Bbar), or 0 where a node has no weight because its value is given.
TERCET_KERNEL invert_diagonal(Team team, Layout layout, double h1, double h2,
                              TERCET_IN(double) diagonal, TERCET_IN(double) inverse_mass,
                              TERCET_IN(double) weights, TERCET_OUT(double) inverse) {
  BDF_FOR_POINTS(team, layout, at) {
    const Mask is_free = load_pack(weights, at) > splat(0);
    const Pack scale = load_pack(inverse_mass, at);
    const Pack ratio = choose(is_free, h1 * load_pack(diagonal, at) * scale + h2, splat(1));
    store_pack(inverse, at, choose(is_free, scale / ratio, splat(0)));
  }
}

// direction = z + beta direction, where z is `source`, times `scaling` if `scale` is set.
TERCET_KERNEL cg_direction(Team team, Layout layout, int components, double beta, int scale,
                           TERCET_IN(double) scaling, TERCET_IN(double) source,
                           TERCET_INOUT(double) direction) {
  BDF_FOR_POINTS(team, layout, point) {
    const Pack factor = scale != 0 ? load_pack(scaling, point) : splat(1);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      const Pack z = factor * load_pack(source, at);
      store_pack(direction, at, beta == 0 ? z : fma(splat(beta), load_pack(direction, at), z));
    }
  }
}

// The sums over an element that CG needs: of r^2 times `weights`, and if `scale` is set, of r times
// Jacobi's z = scaling r.
typedef struct {
  Pack norm, product;
} Norms;

TERCET_INLINE Norms add_to_norms(Norms sums, Pack square, Index at, int scale,
                                 TERCET_IN(double) weights, TERCET_IN(double) share,
                                 TERCET_IN(double) scaling) {
  sums.norm = fma(load_pack(weights, at), square, sums.norm);
  if (scale != 0) {
    sums.product = fma(load_pack(share, at) * load_pack(scaling, at), square, sums.product);
  }
  return sums;
}

TERCET_KERNEL cg_norms(Team team, Layout layout, int components, int scale,
                       TERCET_IN(double) weights, TERCET_IN(double) share,
                       TERCET_IN(double) scaling, TERCET_IN(double) residual,
                       TERCET_PARTIALS(double) sums) {
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      square = fma(load_pack(residual, at), load_pack(residual, at), square);
    }
    norms = add_to_norms(norms, square, point, scale, weights, share, scaling);
  }
  store_sums(team, layout, norms.norm, sums, 0);
  store_sums(team, layout, norms.product, sums, 1);
}

// solution += alpha direction and residual -= alpha image, with the new residual's norms.
TERCET_KERNEL cg_update(Team team, Layout layout, int components, double alpha, int scale,
                        TERCET_IN(double) weights, TERCET_IN(double) share,
                        TERCET_IN(double) scaling, TERCET_IN(double) direction,
                        TERCET_IN(double) image, TERCET_INOUT(double) solution,
                        TERCET_INOUT(double) residual, TERCET_PARTIALS(double) sums) {
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      const Pack r = fma(splat(-alpha), load_pack(image, at), load_pack(residual, at));
      store_pack(residual, at, r);
      store_pack(solution, at,
                 fma(splat(alpha), load_pack(direction, at), load_pack(solution, at)));
      square = fma(r, r, square);
    }
    norms = add_to_norms(norms, square, point, scale, weights, share, scaling);
  }
  store_sums(team, layout, norms.norm, sums, 0);
  store_sums(team, layout, norms.product, sums, 1);
}

// The product of a field with each of the first `count` components of a set, counting nodes once.
TERCET_KERNEL dot_products(Team team, Layout layout, int count, TERCET_IN(double) share,
                           TERCET_IN(double) field, TERCET_IN(double) set,
                           TERCET_PARTIALS(double) sums) {
  for (int j = 0; j < count; ++j) {
    Pack sum = splat(0);
    BDF_FOR_POINTS(team, layout, at) {
      sum = fma(load_pack(share, at) * load_pack(field, at), load_pack(set, at + j * layout.stride),
                sum);
    }
    store_sums(team, layout, sum, sums, j);
  }
}

TERCET_KERNEL add_combination(Team team, Layout layout, Combination combination,
                              TERCET_IN(double) set, TERCET_INOUT(double) field) {
  BDF_FOR_POINTS(team, layout, at) {
    Pack sum = combination.keep != 0 ? combination.keep * load_pack(field, at) : splat(0);
    for (Index j = 0; j < combination.count; ++j) {
      sum = fma(splat(combination.coefficients[j]), load_pack(set, at + j * layout.stride), sum);
    }
    store_pack(field, at, sum);
  }
}

// One component of `to` becomes factor times `from`.
TERCET_KERNEL scale_into(Team team, Layout layout, int component, double factor,
                         TERCET_IN(double) from, TERCET_OUT(double) to) {
  BDF_FOR_POINTS(team, layout, at) {
    store_pack(to, at + component * layout.stride, factor * load_pack(from, at));
  }
}

TERCET_KERNEL add_constant(Team team, Layout layout, double amount, TERCET_INOUT(double) field) {
  BDF_FOR_POINTS(team, layout, at) {
    store_pack(field, at, load_pack(field, at) + amount);
  }
}

// With e = field - shift in one component, less `other` if `subtract` is set: the weighted sums of
// e and of its square, and the largest |e|.
TERCET_KERNEL moments(Team team, Layout layout, int component, double shift, int subtract,
                      TERCET_IN(double) weights, TERCET_IN(double) field, TERCET_IN(double) other,
                      TERCET_PARTIALS(double) sums, TERCET_PARTIALS(double) maxima) {
  Pack first = splat(0), second = splat(0), largest = splat(0);
  BDF_FOR_POINTS(team, layout, point) {
    const Index at = point + component * layout.stride;
    const Pack e = load_pack(field, at) - (subtract != 0 ? load_pack(other, at) : splat(0)) - shift;
    const Pack weighted = load_pack(weights, point) * e;
    first += weighted;
    second = fma(weighted, e, second);
    largest = greater(fabs(e), largest);
  }
  store_sums(team, layout, first, sums, 0);
  store_sums(team, layout, second, sums, 1);
  reduce_elements(team, layout, team_index(team), largest, true, maxima, 0);
}

TERCET_KERNELS_END

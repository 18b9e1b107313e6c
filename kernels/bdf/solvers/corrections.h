// Between a field and its correction, which is in floats and in a unit of its own. single_places.h
// says how the two kinds of array line up. The floats' components lie `single_stride` apart.
#pragma once

#include "kernels/bdf/cg_state.h"
#include "kernels/bdf/element_sums.h"
#include "kernels/bdf/single_places.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// singles = factor residual, or 0 where the weight is, with the two sums of cg_norms().
typedef struct {
  Real factor;
  TERCET_IN(float) weights;
  TERCET_IN(float) shared;
  TERCET_IN(Real) residual;
  TERCET_OUT(float) singles;
  TERCET_PARTIALS(double) sums;
} Narrowing;

TERCET_KERNEL narrow_residual(Team team, Layout layout, int components, Index single_stride,
                              Narrowing op) {
  Pack norm = splat(0), product = splat(0);
  BDF_FOR_SINGLES(team, layout, at, single) {
    const Pack weight = load_singles(op.weights, single);
    Pack square = splat(0);
    TERCET_ACROSS_ARRAYS
    for (int c = 0; c < components; ++c) {
      const Pack given = load_pack(op.residual, at + c * layout.stride);
      const Pack r = choose(weight > splat(0), op.factor * given, splat(0));
      store_singles(op.singles, single + c * single_stride, r);
      square = fma(r, r, square);
    }
    norm = fma(weight, square, norm);
    product = fma(load_singles(op.shared, single), square, product);
  }
  store_sums(team, layout, norm, op.sums, 0);
  store_sums(team, layout, product, op.sums, 1);
}
TERCET_FLOPS(narrow_residual, 5)

// With x = solution + alpha direction + gain residual/Bbar: field += unit x, record += x, and
// change = unit x. Any empty array is left out.
typedef struct {
  Real unit;
  Real alpha;
  Real gain;
  TERCET_IN(float) solution;
  TERCET_IN(float) direction;
  TERCET_IN(float) residual;
  TERCET_IN(float) weights;       // [1], which is 0 where the field is given
  TERCET_IN(float) inverse_mass;  // [1]
  TERCET_INOUT(float) record;
  TERCET_INOUT(Real) field;
  TERCET_OUT(Real) change;
} Correction;

TERCET_KERNEL add_correction(Team team, Layout layout, int components, Index single_stride,
                             Correction op) {
  for (int c = 0; c < components; ++c) {
    BDF_FOR_SINGLES(team, layout, point, single_point) {
      const Index at = point + c * layout.stride, single = single_point + c * single_stride;
      Pack x = is_given(op.solution) ? load_singles(op.solution, single) : splat(0);
      if (is_given(op.direction)) x = fma(splat(op.alpha), load_singles(op.direction, single), x);
      if (is_given(op.residual)) {
        const Pack gain = choose(load_singles(op.weights, single_point) > splat(0),
                                 op.gain * load_singles(op.inverse_mass, single_point), splat(0));
        x = fma(gain, load_singles(op.residual, single), x);
      }
      store_pack(op.field, at, fma(splat(op.unit), x, load_pack(op.field, at)));
      if (is_given(op.record))
        store_singles(op.record, single, load_singles(op.record, single) + x);
      if (is_given(op.change)) store_pack(op.change, at, op.unit * x);
    }
  }
}
TERCET_FLOPS(add_correction, 7)

// Of the last four corrections, `oldest` becomes a combination x of the other three, and
// field += unit x. The products of the newest with all four, as they were, go to `sums` as CG's
// passengers.
typedef struct {
  Levels fit;
  Real unit;
  TERCET_IN(float) newest;
  TERCET_IN(float) second;
  TERCET_IN(float) third;
  TERCET_INOUT(float) oldest;
  TERCET_INOUT(Real) field;
  TERCET_PARTIALS(double) sums;
} Guess;

TERCET_KERNEL add_guess(Team team, Layout layout, int components, Index single_stride, Guess op) {
  Pack products[CG_PASSENGERS] = {splat(0), splat(0), splat(0), splat(0)};
  for (int c = 0; c < components; ++c) {
    BDF_FOR_SINGLES(team, layout, point, single_point) {
      const Index at = point + c * layout.stride, single = single_point + c * single_stride;
      const Pack d[CG_PASSENGERS] = {
          load_singles(op.newest, single), load_singles(op.second, single),
          load_singles(op.third, single), load_singles(op.oldest, single)};
      BDF_UNROLLED(j, CG_PASSENGERS) products[j] = fma(d[0], d[j], products[j]);
      const Pack x = extrapolated(op.fit, d[0], d[1], d[2]);
      store_singles(op.oldest, single, x);
      store_pack(op.field, at, fma(splat(op.unit), x, load_pack(op.field, at)));
    }
  }
  BDF_UNROLLED(j, CG_PASSENGERS) store_sums(team, layout, products[j], op.sums, 2 + j);
}
TERCET_FLOPS(add_guess, 15)

TERCET_KERNELS_END

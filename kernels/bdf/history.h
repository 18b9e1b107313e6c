// The EXT and BDF updates and the first guess of the new field, in one pass over an equation's
// earlier time levels.
#pragma once

#include "kernels/bdf/groups.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// On entry `load` is this step's explicit term F; F1 and F2 are `terms1` and `terms2`. Then
//   terms2 = rho (ab1 F + ab2 F1 + ab3 F2) + (rho/dt) B (bd2 q + bd3 q1 + bd4 q2)
//   q2     = q, q1 and q2 extrapolated to the new time
// The new values overwrite the oldest levels, and the host then swaps the arrays into order. Both
// sums of q are taken in differences from the newest, so that rounding the coefficients leaves a
// constant as it is. In floats it would otherwise drift by 1e-7 a step.
typedef struct {
  TERCET_IN(Real) mass;  // [1]; the others have `components`
  TERCET_IN(Real) q;
  TERCET_IN(Real) q1;
  TERCET_IN(Real) terms1;
  TERCET_IN(Real) load;
  TERCET_INOUT(Real) q2;
  TERCET_INOUT(Real) terms2;
} TimeLevels;

TERCET_KERNEL advance_history(Team team, Layout layout, int components, HistoryStep step,
                              TimeLevels levels) {
  BDF_FOR_POINTS(team, layout, point) {
    const Pack b = load_pack(levels.mass, point);
    BDF_FOR_COMPONENTS(layout, components, point, at) {
      const Pack newest = load_pack(levels.q, at);
      const Pack older = load_pack(levels.q1, at) - newest,
                 oldest = load_pack(levels.q2, at) - newest;
      const Pack term = load_pack(levels.load, at);
      const Pack terms = extrapolated(step.terms, term, load_pack(levels.terms1, at),
                                      load_pack(levels.terms2, at));
      const Pack lags = splat(step.lags.older) * older + splat(step.lags.oldest) * oldest;
      store_pack(levels.terms2, at,
                 splat(step.density) * terms + b * lags + splat(step.lags.newest) * b * newest);

      store_pack(levels.q2, at, extrapolated(step.guess, newest, older, oldest));
    }
  }
}
TERCET_FLOPS(advance_history, 22)

TERCET_KERNELS_END

// The EXT and BDF updates and the first guess of the new field, in one pass over an equation's
// earlier time levels.
#pragma once

#include "kernels/bdf/groups.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_INLINE Pack extrapolated(Levels ab, Pack newest, Pack older, Pack oldest) {
  return BDF_EXTRAPOLATED(ab.newest, ab.older, ab.oldest, newest, older, oldest);
}

// On entry `load` is this step's explicit term F; F1 and F2 are `terms1` and `terms2`. Then
//   load   = rho (ab1 F + ab2 F1 + ab3 F2) + (rho/dt) B (bd2 q + bd3 q1 + bd4 q2)
//   terms2 = F
//   q2     = q, q1 and q2 extrapolated to the new time
// The new values overwrite the oldest levels, and the host then swaps the arrays into order.
TERCET_KERNEL advance_history(Team team, Layout layout, int components, int order, HistoryStep step,
                              TERCET_IN(double) mass, TERCET_IN(double) q, TERCET_IN(double) q1,
                              TERCET_IN(double) terms1, TERCET_INOUT(double) q2,
                              TERCET_INOUT(double) terms2, TERCET_INOUT(double) load) {
  BDF_FOR_POINTS(team, layout, point) {
    const Pack b = load_pack(mass, point);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      const Pack newest = load_pack(q, at), older = load_pack(q1, at), oldest = load_pack(q2, at);
      const Pack term = load_pack(load, at);
      const Pack terms =
          extrapolated(step.terms, term, load_pack(terms1, at), load_pack(terms2, at));
      const Pack lags = BDF_LAGGED(order, step.lags.newest, step.lags.older, step.lags.oldest, b,
                                   newest, older, oldest);
      store_pack(load, at, step.density * terms + lags * step.scale);
      store_pack(terms2, at, term);
      store_pack(q2, at, extrapolated(step.guess, newest, older, oldest));
    }
  }
}
TERCET_FLOPS(advance_history, 21)

TERCET_KERNELS_END

// All that a step takes from an equation's earlier levels, in one pass over them.
#pragma once

#include "kernels/bdf/batch.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_INLINE Pack extrapolated(Levels ab, Pack newest, Pack older, Pack oldest) {
  return BDF_EXTRAPOLATED(ab.newest, ab.older, ab.oldest, newest, older, oldest);
}

// On entry `load` is the explicit term, which replaces the oldest, `terms2`. The load becomes the
// sum of the EXT and BDF updates, and q2 the field extrapolated to the new time.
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

TERCET_KERNELS_END

// The kernels of conjugate gradients, whose coefficients and test stay on the device. A team has
// one batch of elements. `share` is 1 over a node's number of copies.
#pragma once

#include "common/reduce/exact_sum.h"
#include "kernels/bdf/cg_state.h"
#include "kernels/bdf/element_sums.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The state once the totals of a stage are known. Only Jacobi's norms have a `second`.
TERCET_INLINE CgState cg_advanced(CgState state, CgGoal goal, int stage, double first,
                                  double second) {
  if (stage == CG_FIRST_NORMS) state.iterations = state.is_done = 0;
  if (state.is_done != 0) return state;
  if (stage == CG_ENERGY) {
    state.alpha = state.product / first;
    state.is_done = first <= 0;  // only round-off is left to work on
    return state;
  }
  if (stage != CG_PRODUCT) {
    if (stage == CG_NORMS) ++state.iterations;
    state.norm = pack_element(sqrt(splat(first / goal.volume)), 0);
    const bool is_unconverged = state.norm > goal.tolerance && state.norm < INFINITY;
    state.is_done = !is_unconverged || state.iterations == goal.most_iterations;
    if (goal.is_jacobi == 0) return state;
  }
  const double product = stage == CG_PRODUCT ? first : second;
  state.beta = state.iterations > 0 ? product / state.product : 0;
  state.product = product;
  return state;
}

// Totals a stage's terms, and advances the state with them.
TERCET_KERNEL cg_scalars(Team team, SumShape shape, CgGoal goal, int stage, TERCET_IN(double) terms,
                         TERCET_INOUT(Index) tally, TERCET_INOUT(CgState) state,
                         TERCET_OUT(int) halt) {
  if (!sum_exactly(team, shape, terms, tally) || team_lane(team) != 0) return;
  const IndexScratch sums = team_index_scratch(team);
  const CgState next = cg_advanced(state[0], goal, stage, rounded_sum(sums, 0),
                                   shape.parts > 1 ? rounded_sum(sums, 1) : 0);
  state[0] = next;
  halt[0] = next.is_done;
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
TERCET_KERNEL cg_direction(Team team, Layout layout, int components, TERCET_IN(CgState) state,
                           int scale, TERCET_IN(double) scaling, TERCET_IN(double) source,
                           TERCET_INOUT(double) direction) {
  if (is_given(state) && state[0].is_done != 0) return;
  const double beta = is_given(state) ? state[0].beta : 0;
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
TERCET_KERNEL cg_update(Team team, Layout layout, int components, TERCET_IN(CgState) state,
                        int scale, TERCET_IN(double) weights, TERCET_IN(double) share,
                        TERCET_IN(double) scaling, TERCET_IN(double) direction,
                        TERCET_IN(double) image, TERCET_INOUT(double) solution,
                        TERCET_INOUT(double) residual, TERCET_PARTIALS(double) sums) {
  if (state[0].is_done != 0) return;
  const double alpha = state[0].alpha;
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

TERCET_KERNELS_END

// The kernels of conjugate gradients, whose coefficients and test stay on the device. A team has
// one group of elements. `share` is 1 over a node's number of copies.
#pragma once

#include "common/reduce/exact_sum.h"
#include "kernels/bdf/cg_turn.h"
#include "kernels/bdf/element_sums.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The state after a stage whose sum over the mesh is `first`. `second` is r . z, and is read only
// in the stages of the norms, with Jacobi's preconditioner.
TERCET_INLINE CgState cg_advanced(CgState state, CgGoal goal, int stage, double first,
                                  double second) {
  if (stage == CG_FIRST_NORMS) state.iterations = state.is_done = 0;
  if (state.is_done != 0) return state;
  if (stage == CG_ENERGY) {
    state.is_done = first <= 0;  // only round-off is left to work on
    state.alpha = state.is_done != 0 ? 0 : state.product / first;
    return state;
  }
  if (stage != CG_PRODUCT) {
    if (stage == CG_NORMS) ++state.iterations;
    state.norm = pack_element(sqrt(splat(first / goal.volume)), 0);
    const bool is_unconverged = state.norm > goal.tolerance && state.norm < INFINITY;
    state.is_done = !is_unconverged || state.iterations == goal.most_iterations;
    state.has_direction = goal.is_jacobi != 0 && state.iterations == 0;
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

// Jacobi's scaling for H = h1 A + h2 B: 1/max(h1 diag A + 0.9 h2 Bbar, h2 Bbar), where Bbar is the
// assembled mass. Where h1 diag A is below a tenth of h2 Bbar, this is the inverse mass alone,
// which is closer than the true diagonal to the inverse of H on a smooth residual. It is 0 at nodes
// whose value is given, which have no weight.
TERCET_KERNEL invert_diagonal(Team team, Layout layout, double h1, double h2,
                              TERCET_IN(double) diagonal, TERCET_IN(double) inverse_mass,
                              TERCET_IN(double) weights, TERCET_OUT(double) inverse) {
  BDF_FOR_POINTS(team, layout, at) {
    const Mask is_free = load_pack(weights, at) > splat(0);
    const Pack scale = load_pack(inverse_mass, at);
    const Pack diffusion = h1 * load_pack(diagonal, at) * scale;
    const Pack ratio = choose(is_free, greater(diffusion + 0.9 * h2, splat(h2)), splat(1));
    store_pack(inverse, at, choose(is_free, scale / ratio, splat(0)));
  }
}

TERCET_KERNEL cg_direction(Team team, Layout layout, int components, TERCET_IN(CgState) state,
                           TERCET_IN(double) z, TERCET_INOUT(double) direction,
                           TERCET_INOUT(double) solution) {
  if (state[0].is_done != 0) return;
  turn_direction(team, layout, state[0], 0, components, z, direction, solution);
}
TERCET_FLOPS(cg_direction, 4)

// The sums over an element that CG needs: of r^2 times `weights`, and of r times Jacobi's
// z = scaling r. Without Jacobi, `share` and `scaling` are empty, and there is no z.
typedef struct {
  TERCET_IN(double) weights;
  TERCET_IN(double) share;
  TERCET_IN(double) scaling;
  TERCET_PARTIALS(double) sums;  // two parts
} CgSums;

typedef struct {
  Pack norm, product;
} Norms;

TERCET_INLINE Norms add_to_norms(Norms sums, Pack square, Index at, CgSums op) {
  sums.norm = fma(load_pack(op.weights, at), square, sums.norm);
  if (is_given(op.scaling)) {
    sums.product = fma(load_pack(op.share, at) * load_pack(op.scaling, at), square, sums.product);
  }
  return sums;
}

TERCET_KERNEL cg_norms(Team team, Layout layout, int components, CgSums op,
                       TERCET_IN(double) residual, TERCET_OUT(double) z) {
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      const Pack r = load_pack(residual, at);
      if (is_given(op.scaling)) store_pack(z, at, load_pack(op.scaling, point) * r);
      square = fma(r, r, square);
    }
    norms = add_to_norms(norms, square, point, op);
  }
  store_sums(team, layout, norms.norm, op.sums, 0);
  store_sums(team, layout, norms.product, op.sums, 1);
}
TERCET_FLOPS(cg_norms, 4)

// residual -= alpha image, where image = H direction, with the new residual's norms. With Jacobi's
// preconditioner, z = scaling residual then overwrites the image, which is already in cache.
TERCET_KERNEL cg_update(Team team, Layout layout, int components, TERCET_IN(CgState) state,
                        CgSums op, TERCET_INOUT(double) image, TERCET_INOUT(double) residual) {
  if (state[0].is_done != 0) return;
  const double alpha = state[0].alpha;
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    for (Index at = point; at < components * layout.stride; at += layout.stride) {
      const Pack r = fma(splat(-alpha), load_pack(image, at), load_pack(residual, at));
      store_pack(residual, at, r);
      if (is_given(op.scaling)) store_pack(image, at, load_pack(op.scaling, point) * r);
      square = fma(r, r, square);
    }
    norms = add_to_norms(norms, square, point, op);
  }
  store_sums(team, layout, norms.norm, op.sums, 0);
  store_sums(team, layout, norms.product, op.sums, 1);
}
TERCET_FLOPS(cg_update, 7)

TERCET_KERNELS_END

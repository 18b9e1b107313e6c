// The kernels of conjugate gradients, whose scalars stay on the device: see scalars.h. A team has
// one group of elements. `share` is 1 over a node's number of copies.
#pragma once

#include "kernels/bdf/cg_turn.h"
#include "kernels/bdf/element_sums.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Jacobi's scaling for H = h1 A + h2 B: 1/max(h1 diag A + 0.9 h2 Bbar, h2 Bbar), where Bbar is the
// assembled mass. Where h1 diag A is below a tenth of h2 Bbar, this is the inverse mass alone,
// which is closer than the true diagonal to the inverse of H on a smooth residual. It is 0 at nodes
// whose value is given, which have no weight. `shared` is that times `share`.
TERCET_KERNEL invert_diagonal(Team team, Layout layout, Real h1, Real h2, TERCET_IN(Real) diagonal,
                              TERCET_IN(Real) inverse_mass, TERCET_IN(Real) weights,
                              TERCET_IN(Real) share, TERCET_OUT(Real) inverse,
                              TERCET_OUT(Real) shared) {
  BDF_FOR_POINTS(team, layout, at) {
    const Mask is_free = load_pack(weights, at) > splat(0);
    const Pack scale = load_pack(inverse_mass, at);
    const Pack diffusion = h1 * load_pack(diagonal, at) * scale;
    const Pack ratio = choose(is_free, greater(diffusion + splat(0.9) * h2, splat(h2)), splat(1));
    const Pack factor = choose(is_free, scale / ratio, splat(0));
    store_pack(inverse, at, factor);
    store_pack(shared, at, load_pack(share, at) * factor);
  }
}

TERCET_KERNEL cg_direction(Team team, Layout layout, int components, CgVectors cg,
                           TERCET_IN(Real) preconditioned) {
  if (cg.state[0].is_done == 0) turn_direction(team, layout, cg, 0, components, preconditioned);
}
TERCET_FLOPS(cg_direction, 5)

// The sums over an element that CG needs: of r^2 times `weights`, and with Jacobi's preconditioner
// r . z, which is of r^2 times the `shared` scaling.
typedef struct {
  TERCET_IN(Real) weights;
  TERCET_IN(Real) shared;        // or empty
  TERCET_PARTIALS(double) sums;  // two parts
} CgSums;

typedef struct {
  Pack norm, product;
} Norms;

TERCET_INLINE Norms add_to_norms(Norms sums, Pack square, Index at, CgSums op) {
  sums.norm = fma(load_pack(op.weights, at), square, sums.norm);
  if (is_given(op.shared)) sums.product = fma(load_pack(op.shared, at), square, sums.product);
  return sums;
}

TERCET_KERNEL cg_norms(Team team, Layout layout, int components, CgSums op,
                       TERCET_IN(Real) residual) {
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    BDF_FOR_COMPONENTS(layout, components, point, at) {
      const Pack r = load_pack(residual, at);
      square = fma(r, r, square);
    }
    norms = add_to_norms(norms, square, point, op);
  }
  store_sums(team, layout, norms.norm, op.sums, 0);
  store_sums(team, layout, norms.product, op.sums, 1);
}
TERCET_FLOPS(cg_norms, 3.5)

// H direction comes in one of two arrays. With a `scaling` it is in `z`, and is replaced by
// z = scaling residual, which costs a CPU less than another array would.
typedef struct {
  TERCET_IN(Real) image;
  TERCET_IN(Real) scaling;
  TERCET_INOUT(Real) z;
  TERCET_INOUT(Real) residual;
} CgUpdate;

// residual -= alpha H direction, with the new residual's norms.
TERCET_KERNEL cg_update(Team team, Layout layout, int components, TERCET_IN(CgState) state,
                        CgSums op, CgUpdate cg) {
  const bool keeps_z = TERCET_PACK_WIDTH > 1 && is_given(cg.scaling);
  if (state[0].is_done != 0) return;
  const double alpha = state[0].alpha;
  Norms norms = {splat(0), splat(0)};
  BDF_FOR_POINTS(team, layout, point) {
    Pack square = splat(0);
    BDF_FOR_COMPONENTS(layout, components, point, at) {
      const Pack image = keeps_z ? load_pack(cg.z, at) : load_pack(cg.image, at);
      const Pack r = fma(splat(-alpha), image, load_pack(cg.residual, at));
      store_pack(cg.residual, at, r);
      if (keeps_z) store_pack(cg.z, at, load_pack(cg.scaling, point) * r);
      square = fma(r, r, square);
    }
    norms = add_to_norms(norms, square, point, op);
  }
  store_sums(team, layout, norms.norm, op.sums, 0);
  store_sums(team, layout, norms.product, op.sums, 1);
}
TERCET_FLOPS(cg_update, 6)

TERCET_KERNELS_END

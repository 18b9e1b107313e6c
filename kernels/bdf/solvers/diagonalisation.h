// The fast diagonalisation's kernels, on a grid of distinct nodes with x fastest.
#pragma once

#include "kernels/bdf/groups.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/solvers/product_lanes.h"
#else
#include "kernels/bdf/solvers/product_packs.h"
#endif

TERCET_KERNELS_BEGIN(tercet::bdf)

// C = A B for each matrix of the product. Every sum runs in index order, so no tiling or partition
// changes its bits.
TERCET_KERNEL_AT(640)
transform_lines(Team team, Product product, TERCET_IN(int) halt, TERCET_IN(Real) a,
                TERCET_IN(Real) b, TERCET_OUT(Real) c) {
  if (is_halted(halt)) return;
  multiply(team, product, a, b, c);
}
TERCET_FLOPS(transform_lines, 2)

// Divides each mode by its eigenvalue, the sum of one from each direction. The constant mode alone
// has the eigenvalue 0, and is dropped.
typedef struct {
  int packs;      // in a row
  int first_row;  // of each plane that this rank has
  int rows;
  int planes;
  TERCET_IN(Real) along_x;
  TERCET_IN(Real) along_y;
  TERCET_IN(Real) along_z;
} Eigenvalues;

TERCET_KERNEL scale_modes(Team team, Eigenvalues op, TERCET_IN(int) halt,
                          TERCET_INOUT(Real) modes) {
  if (is_halted(halt)) return;
  TERCET_FOR_SHARE(team, pack, (Index)op.packs * op.rows * op.planes) {
    const int row = (int)pack / op.packs;
    const Pack eigenvalue = load_pack(op.along_x, (int)pack % op.packs * TERCET_PACK_WIDTH) +
                            (op.along_y[op.first_row + row % op.rows] + op.along_z[row / op.rows]);
    const Index at = pack * TERCET_PACK_WIDTH;
    const Mask is_kept = eigenvalue > splat(0);
    const Pack quotient = load_pack(modes, at) / choose(is_kept, eigenvalue, splat(1));
    store_pack(modes, at, choose(is_kept, quotient, splat(0)));
  }
}

TERCET_KERNELS_END

// The fast diagonalisation's kernels, on a grid of distinct nodes with x fastest.
#pragma once

#include "kernels/bdf/groups.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/lanes/product.h"
#else
#include "kernels/bdf/packs/product.h"
#endif

TERCET_KERNELS_BEGIN(tercet::bdf)

// C = A B for each matrix of the product. Every sum runs in index order, so no tiling or partition
// changes its bits.
TERCET_KERNEL_AT(640)
transform_lines(Team team, Product product, TERCET_IN(int) halt, TERCET_IN(double) a,
                TERCET_IN(double) b, TERCET_OUT(double) c) {
  if (is_halted(halt)) return;
  multiply(team, product, a, b, c);
}
TERCET_FLOPS(transform_lines, 2)

// Divides each mode by its eigenvalue, the sum of one from each direction. The constant mode alone
// has the eigenvalue 0, and is dropped. This rank has `rows` rows of each plane, from `first_row`.
TERCET_KERNEL scale_modes(Team team, int packs, int first_row, int rows, int planes,
                          TERCET_IN(int) halt, TERCET_IN(double) along_x, TERCET_IN(double) along_y,
                          TERCET_IN(double) along_z, TERCET_INOUT(double) modes) {
  if (is_halted(halt)) return;
  TERCET_FOR_SHARE(team, pack, (Index)packs * rows * planes) {
    const int row = (int)pack / packs;
    const Pack eigenvalue = load_pack(along_x, (int)pack % packs * TERCET_PACK_WIDTH) +
                            (along_y[first_row + row % rows] + along_z[row / rows]);
    const Index at = pack * TERCET_PACK_WIDTH;
    const Mask is_kept = eigenvalue > splat(0);
    const Pack quotient = load_pack(modes, at) / choose(is_kept, eigenvalue, splat(1));
    store_pack(modes, at, choose(is_kept, quotient, splat(0)));
  }
}

TERCET_KERNELS_END

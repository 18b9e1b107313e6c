// The fast diagonalisation's kernels, on a grid of distinct nodes with x fastest.
#pragma once

#include "kernels/bdf/batch.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A lane computes PRODUCT_ROWS rows of one Pack. Every sum runs in index order, so no tiling or
// partition changes its bits.
TERCET_KERNEL transform_lines(Team team, Product product, TERCET_IN(double) a, TERCET_IN(double) b,
                              TERCET_OUT(double) c) {
  const int row_tiles = (product.rows + PRODUCT_ROWS - 1) / PRODUCT_ROWS;
  TERCET_FOR_SHARE(team, tile, (Index)product.batches * row_tiles * product.packs) {
    const int column = (int)tile % product.packs * TERCET_PACK_WIDTH;
    const int row = (int)tile / product.packs % row_tiles * PRODUCT_ROWS;
    const int batch = (int)tile / product.packs / row_tiles;
    Index a_rows[PRODUCT_ROWS];
    Pack sums[PRODUCT_ROWS];
    BDF_UNROLLED(r, PRODUCT_ROWS) {
      a_rows[r] = smaller(row + r, product.rows - 1) * product.a_row;
      sums[r] = splat(0);
    }
    for (Index k = 0; k < product.depth; ++k) {
      const Pack factor = load_pack(b, batch * product.batch + k * product.row + column);
      BDF_UNROLLED(r, PRODUCT_ROWS) sums[r] = fma(splat(a[a_rows[r] + k]), factor, sums[r]);
    }
    BDF_UNROLLED(r, PRODUCT_ROWS) {
      const Index at = batch * product.batch + (row + r) * product.row + column;
      if (row + r < product.rows) store_pack(c, at, sums[r]);
    }
  }
}

// Divides each mode by its eigenvalue, the sum of one from each direction. The constant mode alone
// has the eigenvalue 0, and is dropped. This rank has `rows` rows of each plane, from `first_row`.
TERCET_KERNEL scale_modes(Team team, int packs, int first_row, int rows, int planes,
                          TERCET_IN(double) along_x, TERCET_IN(double) along_y,
                          TERCET_IN(double) along_z, TERCET_INOUT(double) modes) {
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

// The dense products of diagonalisation.h, for a team of one lane.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The tile of C that a lane computes at a time. Only AVX-512 has the registers for two Packs a row.
enum { PRODUCT_ROWS = 8, PRODUCT_PACKS = TERCET_PACK_WIDTH * sizeof(Real) == 64 ? 2 : 1 };

TERCET_INLINE void multiply(Team team, Product product, TERCET_IN(Real) a, TERCET_IN(Real) b,
                            TERCET_OUT(Real) c) {
  const int row_tiles = (product.rows + PRODUCT_ROWS - 1) / PRODUCT_ROWS;
  const int column_tiles = (product.packs + PRODUCT_PACKS - 1) / PRODUCT_PACKS;
  TERCET_FOR_SHARE(team, tile, (Index)product.matrices * row_tiles * column_tiles) {
    const int pack = (int)tile % column_tiles * PRODUCT_PACKS;
    const int row = (int)tile / column_tiles % row_tiles * PRODUCT_ROWS;
    const int matrix = (int)tile / column_tiles / row_tiles;
    Index a_rows[PRODUCT_ROWS], columns[PRODUCT_PACKS];
    Pack sums[PRODUCT_ROWS][PRODUCT_PACKS];
    BDF_UNROLLED(p, PRODUCT_PACKS) {
      columns[p] =
          matrix * product.matrix + smaller(pack + p, product.packs - 1) * TERCET_PACK_WIDTH;
    }
    BDF_UNROLLED(r, PRODUCT_ROWS) {
      a_rows[r] = smaller(row + r, product.rows - 1) * product.a_row;
      BDF_UNROLLED(p, PRODUCT_PACKS) sums[r][p] = splat(0);
    }
    for (Index k = 0; k < product.depth; ++k) {
      Pack factors[PRODUCT_PACKS];
      BDF_UNROLLED(p, PRODUCT_PACKS) factors[p] = load_pack(b, k * product.row + columns[p]);
      BDF_UNROLLED(r, PRODUCT_ROWS) {
        const Pack entry = splat(a[a_rows[r] + k]);
        BDF_UNROLLED(p, PRODUCT_PACKS) sums[r][p] = fma(entry, factors[p], sums[r][p]);
      }
    }
    BDF_UNROLLED(r, PRODUCT_ROWS) {
      BDF_UNROLLED(p, PRODUCT_PACKS) {
        if (row + r < product.rows) store_pack(c, (row + r) * product.row + columns[p], sums[r][p]);
      }
    }
  }
}

TERCET_KERNELS_END

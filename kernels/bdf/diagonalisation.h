// The fast diagonalisation's kernels, on a grid of distinct nodes with x fastest.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

#if TERCET_PACK_WIDTH == 1

// A lane's entries of its team's square lie this far apart, so that neighbours read side by side.
enum { LANE_ENTRIES = 4, LANE_STEP = PRODUCT_SIDE / LANE_ENTRIES, A_PITCH = PRODUCT_DEPTH + 1 };

// Each team computes one square of C, through tiles of A and B in scratch.
TERCET_INLINE void multiply(Team team, Product product, TERCET_IN(double) a, TERCET_IN(double) b,
                            TERCET_OUT(double) c) {
  enum { B_TILE = PRODUCT_SIDE * A_PITCH, LOADS = PRODUCT_SIDE * PRODUCT_DEPTH / PRODUCT_LANES };
  const Scratch scratch = team_scratch(team);
  const int row_squares = (product.rows + PRODUCT_SIDE - 1) / PRODUCT_SIDE;
  const int column_squares = (product.packs + PRODUCT_SIDE - 1) / PRODUCT_SIDE;
  const int square = (int)team_index(team), lane = team_lane(team);
  const int left = square % column_squares * PRODUCT_SIDE;
  const int top = square / column_squares % row_squares * PRODUCT_SIDE;
  const Index start = square / column_squares / row_squares * product.matrix;
  const int row = lane / LANE_STEP, column = lane % LANE_STEP;
  double sums[LANE_ENTRIES][LANE_ENTRIES] = {{0}};
  for (int first = 0; first < product.depth; first += PRODUCT_DEPTH) {
    // Reads beyond an edge of a matrix are clamped to it. No stored sum uses those values.
    const int last = smaller(PRODUCT_DEPTH, product.depth - first) - 1;
    BDF_UNROLLED(m, LOADS) {
      const int r = m * (PRODUCT_LANES / PRODUCT_DEPTH) + lane / PRODUCT_DEPTH;
      const int k = m * (PRODUCT_LANES / PRODUCT_SIDE) + lane / PRODUCT_SIDE;
      scratch[r * A_PITCH + lane % PRODUCT_DEPTH] =
          a[smaller(top + r, product.rows - 1) * product.a_row + first +
            smaller(lane % PRODUCT_DEPTH, last)];
      scratch[B_TILE + k * PRODUCT_SIDE + lane % PRODUCT_SIDE] =
          b[start + (first + smaller(k, last)) * product.row +
            smaller(left + lane % PRODUCT_SIDE, product.packs - 1)];
    }
    team_barrier(team);
    for (int k = 0; k <= last; ++k) {
      BDF_UNROLLED(r, LANE_ENTRIES) {
        BDF_UNROLLED(p, LANE_ENTRIES) {
          sums[r][p] = fma(scratch[(row + r * LANE_STEP) * A_PITCH + k],
                           scratch[B_TILE + k * PRODUCT_SIDE + column + p * LANE_STEP], sums[r][p]);
        }
      }
    }
    team_barrier(team);
  }
  BDF_UNROLLED(r, LANE_ENTRIES) {
    BDF_UNROLLED(p, LANE_ENTRIES) {
      const int i = top + row + r * LANE_STEP, j = left + column + p * LANE_STEP;
      if (i < product.rows && j < product.packs) c[start + i * product.row + j] = sums[r][p];
    }
  }
}

#else

// The tile of C that a lane computes at a time. Only AVX-512 has the registers for two Packs a row.
enum { PRODUCT_ROWS = 8, PRODUCT_PACKS = TERCET_PACK_WIDTH == 8 ? 2 : 1 };

TERCET_INLINE void multiply(Team team, Product product, TERCET_IN(double) a, TERCET_IN(double) b,
                            TERCET_OUT(double) c) {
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

#endif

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

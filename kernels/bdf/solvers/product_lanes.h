// The dense products of diagonalisation.h, for a team of many lanes.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A lane's entries of its team's square lie this far apart, so that neighbours read side by side.
enum { LANE_ENTRIES = 4, LANE_STEP = PRODUCT_SIDE / LANE_ENTRIES, A_PITCH = PRODUCT_DEPTH + 1 };

// Each team computes one square of C, through tiles of A and B in scratch.
TERCET_INLINE void multiply(Team team, Product product, TERCET_IN(Real) a, TERCET_IN(Real) b,
                            TERCET_OUT(Real) c) {
  enum { B_TILE = PRODUCT_SIDE * A_PITCH, LOADS = PRODUCT_SIDE * PRODUCT_DEPTH / PRODUCT_LANES };
  const Scratch scratch = team_scratch(team);
  const int row_squares = (product.rows + PRODUCT_SIDE - 1) / PRODUCT_SIDE;
  const int column_squares = (product.packs + PRODUCT_SIDE - 1) / PRODUCT_SIDE;
  const int square = (int)team_index(team), lane = team_lane(team);
  const int left = square % column_squares * PRODUCT_SIDE;
  const int top = square / column_squares % row_squares * PRODUCT_SIDE;
  const Index start = square / column_squares / row_squares * product.matrix;
  const int row = lane / LANE_STEP, column = lane % LANE_STEP;
  Real sums[LANE_ENTRIES][LANE_ENTRIES] = {{0}};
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

TERCET_KERNELS_END

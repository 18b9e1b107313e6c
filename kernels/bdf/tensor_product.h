// One matrix applied along all three directions of a group of elements, for any degrees and in
// either precision.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Applies the matrix to lines in scratch. Line (a, b) begins at a + b `columns` `step`, and its
// points are `step` apart. In the result, `rows` takes the place of `columns`.
TERCET_INLINE void multiply_lines(Team team, TERCET_IN(Real) matrix, int rows, int columns,
                                  int step, int lines, int from, int to) {
  const Scratch scratch = team_scratch(team);
  TERCET_FOR_EACH(team, line, 0, lines) {
    const int a = line % step, b = line / step;
    for (int r = 0; r < rows; r += 2) {  // two sums hide each other's latency
      const int next = smaller(r + 1, rows - 1);
      Pack first = splat(0), second = splat(0);
      for (int c = 0; c < columns; ++c) {
        const Pack x = BDF_GET(scratch, 0, from + a + (b * columns + c) * step);
        first = fma(splat(matrix[r * columns + c]), x, first);
        second = fma(splat(matrix[next * columns + c]), x, second);
      }
      BDF_PUT(scratch, 0, to + a + (b * rows + r) * step, first);
      BDF_PUT(scratch, 0, to + a + (b * rows + next) * step, second);
    }
  }
  team_barrier(team);
}

// Takes columns^3 values from the start of scratch, and returns where it left the rows^3 results.
// It needs room for two of the larger cube.
TERCET_INLINE int tensor_product(Team team, TERCET_IN(Real) matrix, int rows, int columns) {
  const int side = larger(rows, columns), spare = side * side * side;
  team_barrier(team);
  multiply_lines(team, matrix, rows, columns, columns * columns, columns * columns, 0, spare);
  multiply_lines(team, matrix, rows, columns, columns, columns * rows, spare, 0);
  multiply_lines(team, matrix, rows, columns, 1, rows * rows, 0, spare);
  return spare;
}

TERCET_KERNELS_END

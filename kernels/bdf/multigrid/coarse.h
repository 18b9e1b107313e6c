// The kernels of the coarse solve, on vectors with one value for each of a rank's rows. Every sum
// has a fixed order.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// rows[k] = corners[addresses[k]]
TERCET_KERNEL corners_to_rows(Team team, Index count, TERCET_IN(int) addresses,
                              TERCET_IN(float) corners, TERCET_OUT(double) rows) {
  TERCET_FOR_SHARE(team, k, count) rows[k] = corners[addresses[k]];
}

// corners[k] = rows[places[k]], or 0 if that place is negative.
TERCET_KERNEL rows_to_corners(Team team, Index count, TERCET_IN(int) places, TERCET_IN(double) rows,
                              TERCET_OUT(float) corners) {
  TERCET_FOR_SHARE(team, k, count) corners[k] = places[k] < 0 ? 0.0F : (float)rows[places[k]];
}

// result = M x, or result -= M x. A column of -1 - k stands for received value k.
TERCET_KERNEL sparse_product(Team team, Index count, int subtract, TERCET_IN(Index) starts,
                             TERCET_IN(int) columns, TERCET_IN(double) values, TERCET_IN(double) x,
                             TERCET_IN(double) received, TERCET_INOUT(double) result) {
  TERCET_FOR_SHARE(team, row, count) {
    double sum = 0;
    TERCET_IN_ORDER
    for (Index k = starts[row]; k < starts[row + 1]; ++k) {
      sum += values[k] * (columns[k] < 0 ? received[-1 - columns[k]] : x[columns[k]]);
    }
    result[row] = subtract != 0 ? result[row] - sum : sum;
  }
}

// direction = keep direction + gain scaling residual, and solution += direction.
typedef struct {
  double keep;
  double gain;
  int is_first;  // the solution starts from 0
  int carry;     // the solution takes in the old direction too
  TERCET_IN(double) scaling;
  TERCET_IN(double) residual;
  TERCET_INOUT(double) direction;
  TERCET_INOUT(double) solution;
} SparseStep;

TERCET_KERNEL sparse_direction(Team team, Index count, SparseStep op) {
  TERCET_FOR_SHARE(team, k, count) {
    const double old = op.is_first != 0 ? 0 : op.direction[k];
    const double next = op.keep * old + op.gain * op.scaling[k] * op.residual[k];
    op.direction[k] = next;
    op.solution[k] = (op.is_first != 0 ? 0 : op.solution[k]) + (op.carry != 0 ? old : 0) + next;
  }
}

// result = M x for a dense M. A team has one row, and as much scratch as lanes.
TERCET_KERNEL dense_product(Team team, int columns, TERCET_IN(float) matrix, TERCET_IN(double) x,
                            TERCET_OUT(double) result) {
  const Scratch scratch = team_scratch(team);
  double sum = 0;
  TERCET_IN_ORDER
  TERCET_FOR_EACH(team, c, 0, columns) sum += matrix[team_index(team) * columns + c] * x[c];
  scratch[team_lane(team)] = sum;
  team_barrier(team);
  if (team_lane(team) != 0) return;
  TERCET_IN_ORDER
  for (int lane = 1; lane < team_size(team); ++lane) sum += scratch[lane];
  result[team_index(team)] = sum;
}

TERCET_KERNELS_END

// Kernels that test the device layer, and the tools that check kernels.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::testing)

// Adds 1 + i + 1000 j to each point of a box that starts at (0, 0).
TERCET_KERNEL mark_points(Team team, TERCET_IN(Box) tiles, int pitch, TERCET_INOUT(double) values) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX(team, tile, i, j) {
    values[j * pitch + i] += 1 + i + 1000 * j;
  }
}

// Stores `count` results of each operation in turn.
TERCET_KERNEL arithmetic(Team team, int count, TERCET_IN(double) left, TERCET_IN(double) right,
                         TERCET_OUT(double) results) {
  TERCET_FOR_PACKS(team, k, 0, count) {
    const Pack a = load_pack(left, k);
    const Pack b = load_pack(right, k);
    store_pack(results, k, a * b + a);
    store_pack(results, k + count, fma(a, b, a));
    store_pack(results, k + 2 * count, a / b);
    store_pack(results, k + 3 * count, copysign(sqrt(fabs(a)), b));
  }
}

// Stores `count` reciprocals of `right`, and then as many quotients.
TERCET_KERNEL divide_in_range(Team team, int count, TERCET_IN(double) left, TERCET_IN(double) right,
                              TERCET_OUT(double) results) {
  TERCET_FOR_PACKS(team, k, 0, count) {
    store_pack(results, k, reciprocal(load_pack(right, k)));
    store_pack(results, k + count, quotient(load_pack(left, k), load_pack(right, k)));
  }
}

// Wrong on purpose: a lane reads its neighbour's value without a barrier.
TERCET_KERNEL planted_race(Team team, TERCET_OUT(double) values) {
  const Scratch scratch = team_scratch(team);
  scratch[team_lane(team)] = team_lane(team);
  values[team_lane(team)] = scratch[(team_lane(team) + 1) % team_size(team)];
}

TERCET_KERNEL store_one(Team team, Index index, TERCET_OUT(double) values) {
  if (team_lane(team) == 0) values[index] = 1;
}

TERCET_KERNELS_END

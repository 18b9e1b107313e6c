// The rounds in which the plain element pass takes a tile: their lists, and their sums at nodes.
//
//   scratch  [vertex][value][fan of the round]
#pragma once

#include "kernels/vms/fan_arrays.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// A tile's round r is number q = tile.first_sum + r, and its part of each list ends where that of
// q + 1 starts. Sum k adds the places corners[first_corner[k]] to corners[first_corner[k + 1] - 1]
// of scratch to the tile's partial targets[k]/2. The target is odd if an earlier round has begun
// that partial.
typedef struct {
  int groups;  // in a round
  TERCET_IN(RoundStart) starts;
  TERCET_IN(ShortIndex) targets;
  TERCET_IN(int) first_corner;
  TERCET_IN(ShortIndex) corners;
} Rounds;

// A team prefetches the items first to end - 1, of which `in_sector` fill a sector of the cache.
#define VMS_FETCH_ITEMS(team, list, first, end, in_sector)                            \
  TERCET_FOR_EACH(team, sector, (first) / (in_sector), ((end) - 1) / (in_sector) + 1) \
  fetch_ahead(list, (Index)sector*(in_sector))

// Round q begins with `group`.
TERCET_INLINE void fetch_round(Team team, FanArrays arrays, Rounds rounds, int q, int group) {
  enum { INTS = SECTOR_BYTES / sizeof(int), SHORTS = SECTOR_BYTES / sizeof(ShortIndex) };
  fetch_ahead(arrays.first_row, group + 1);
  const RoundStart first = rounds.starts[q], end = rounds.starts[q + 1];
  VMS_FETCH_ITEMS(team, arrays.fan_nodes, first.fan_node, end.fan_node, INTS);
  VMS_FETCH_ITEMS(team, rounds.targets, first.sum, end.sum, SHORTS);
  VMS_FETCH_ITEMS(team, rounds.first_corner, first.sum, end.sum + 1, INTS);
  VMS_FETCH_ITEMS(team, rounds.corners, first.corner, end.corner, SHORTS);
}

// `own` is the fan's number among the `stride` that a round can hold.
TERCET_INLINE void leave_sums(Team team, const Vertex* vertex, int k, int own, int stride) {
  VMS_FOR(v, SUM_VALUES)
  store_pack(team_scratch(team), (k * SUM_VALUES + v) * stride + own, vertex->sums[v]);
}

// Makes the sums of round q, in the tile whose partials are `partials`. A lane takes several at
// once, so that their loads wait together.
TERCET_INLINE void add_round(Team team, Rounds rounds, int q, int stride,
                             TERCET_INOUT(Real) partials) {
  enum { AT_ONCE = 4 };
  const int end = rounds.starts[q + 1].sum, lanes = team_size(team);
  for (int first = rounds.starts[q].sum + team_lane(team); first < end; first += AT_ONCE * lanes) {
    int target[AT_ONCE], entry[AT_ONCE], end_entry[AT_ONCE], corner[AT_ONCE];
    Real sum[AT_ONCE][SUM_SIZE] = {{0}};
    VMS_FOR(j, AT_ONCE) {
      const int k = smaller(first + j * lanes, end - 1);
      target[j] = rounds.targets[k];
      entry[j] = rounds.first_corner[k];
      end_entry[j] = rounds.first_corner[k + 1];
    }
    VMS_FOR(j, AT_ONCE) {
      corner[j] = rounds.corners[entry[j]];
      if (first + j * lanes < end && target[j] % 2 != 0)
        load_row(partials, target[j] / 2 * SUM_SIZE, sum[j]);
    }
    VMS_FOR(j, AT_ONCE) {
      if (first + j * lanes >= end) break;
      TERCET_IN_ORDER
      TERCET_ROLLED
      while (entry[j] < end_entry[j]) {
        const int place = corner[j];
        corner[j] = rounds.corners[++entry[j]];
        VMS_FOR(v, SUM_VALUES) sum[j][v] += team_scratch(team)[place + v * stride];
      }
      store_row(partials, target[j] / 2 * SUM_SIZE, sum[j]);
    }
  }
}

TERCET_KERNELS_END

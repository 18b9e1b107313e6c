// The element pass in its plain form, which runs on any device and is the one that GPUs use. The
// kernels for one lane call the same formulas and add in the same order, so they give the same
// bits.
//
// A team takes its tile in rounds. Each lane walks round a fan and leaves the sums at its vertices
// in scratch. Then each lane adds those of one node, fan after fan, to its partial.
//
//   scratch  [vertex][value][fan of the round]
#pragma once

#include "kernels/vms/fan_arrays.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// A tile's round r makes the sums first_sum[q] to first_sum[q + 1] - 1, for q = tile.first_sum + r.
// Sum k adds the places corners[first_corner[k]] to corners[first_corner[k + 1] - 1] of scratch to
// the tile's partial targets[k]/2. The target is odd if an earlier round has begun that partial.
typedef struct {
  int groups;  // in a round
  TERCET_IN(int) first_sum;
  TERCET_IN(ShortIndex) targets;
  TERCET_IN(int) first_corner;
  TERCET_IN(ShortIndex) corners;
} Rounds;

TERCET_INLINE void leave_sums(Team team, const Vertex* vertex, int k, int own, int stride) {
  VMS_FOR(v, SUM_VALUES)
  store_pack(team_scratch(team), (k * SUM_VALUES + v) * stride + own, vertex->sums[v]);
}

// The fans are number `own` onwards of the `stride` that a round can hold.
TERCET_INLINE void walk_fans(Team team, Fans fans, int own, int stride, Pack viscosity, Pack dt) {
  const bool is_forced = is_given(fans.forces);
  Vertex at[4];  // those of the element in hand
  VMS_FOR(a, 3) {
    read_vertex(fans, a, dt, at, a);
    if (is_forced) add_push(&at[a], force_at(fans, a), dt);
  }
  clear_sums(at);
  int k = 0;
  TERCET_ROLLED
  for (; k < fans.length; ++k) {
    // A lone fan need not step its padding.
    if (TERCET_PACK_WIDTH == 1 && fans.nodes[(k + 3) * VMS_GROUP_FANS] == fans.nodes[0]) break;
    Element e;
    read_vertex(fans, k + 3, dt, at, 3);
    if (is_forced) add_push(&at[3], force_at(fans, k + 3), dt);
    find_gradients(at, 0, &e);
    convect(at, 0, &e, row_of(fans.subscales, k), viscosity, dt);
    damp(at, 0, &e, row_of(fans.subscales, k), dt);
    find_residuals(at, 0, &e, row_of(fans.subscales, k), viscosity);
    if (is_forced) {
      Vector force[4];
      VMS_FOR(a, 4) force[a] = force_at(fans, in_fan(k, a));
      add_force(at, 0, &e, force);
    }
    leave_sums(team, &at[2], k + 2, own, stride);
    at[2] = at[3];
  }
  VMS_FOR(a, 3) leave_sums(team, &at[a], in_fan(k, a), own, stride);
}

// Makes the sums of round q, in the tile whose partials begin at `first_partial`.
TERCET_INLINE void add_round(Team team, Rounds rounds, int q, int stride,
                             TERCET_INOUT(Real) partials, Index first_partial) {
  TERCET_FOR_EACH(team, k, rounds.first_sum[q], rounds.first_sum[q + 1]) {
    const Index partial = first_partial + rounds.targets[k] / 2 * SUM_SIZE;
    Real sum[SUM_SIZE] = {0};
    if (rounds.targets[k] % 2 != 0) load_row(partials, partial, sum);
    TERCET_IN_ORDER
    for (int m = rounds.first_corner[k]; m < rounds.first_corner[k + 1]; ++m)
      VMS_FOR(v, SUM_VALUES) sum[v] += team_scratch(team)[rounds.corners[m] + v * stride];
    store_row(partials, partial, sum);
  }
}

// Steps the subscales of a tile's elements, and sums (N, R, B') at its nodes.
TERCET_KERNEL_AT(ELEMENT_LANES)
element_step(Team team, FanArrays arrays, Rounds rounds, double dt, TERCET_INOUT(Real) subscales,
             TERCET_INOUT(Real) partials) {
  const TileWork tile = arrays.tiles[team_index(team)];
  const int stride = rounds.groups * VMS_GROUP_FANS;
  int q = tile.first_sum;
  for (int group = tile.first_group; group < tile.end_group; group += rounds.groups) {
    TERCET_FOR_PACKS(team, own, 0, smaller(stride, (tile.end_group - group) * VMS_GROUP_FANS)) {
      const Fans fans = fans_at(arrays, subscales, tile.member, group + own / VMS_GROUP_FANS,
                                own % VMS_GROUP_FANS);
      walk_fans(team, fans, own, stride, viscosity_of(arrays, tile), splat(dt));
    }
    team_barrier(team);
    add_round(team, rounds, q++, stride, partials, first_partial_of(arrays, tile));
    team_array_barrier(team);
  }
}
TERCET_FLOPS(element_step, ELEMENT_FLOPS)

TERCET_KERNELS_END

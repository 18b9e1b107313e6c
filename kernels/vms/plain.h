// The element pass in its plain form, which runs on any device and is the one that GPUs use. The
// kernels for one lane call the same formulas and add in the same order, so they give the same
// bits.
//
// A team takes its tile in rounds. Each lane walks round a fan and leaves the sums at its vertices
// in scratch. Then each lane adds those of one node, fan after fan, to its partial. A GPU holds few
// lanes with so many registers, too few to hide its memory's delay, so they prefetch.
#pragma once

#include "kernels/vms/rounds.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Neighbouring fans share the sectors of row k, so each asks for different values.
TERCET_INLINE void fetch_subscales(Fans fans, int k, int own) {
  enum { REALS = SECTOR_BYTES / sizeof(Real) };
  const int first = (k * SUBSCALE_SIZE + (own & (REALS - 1))) * VMS_GROUP_FANS;
  VMS_FOR(m, (SUBSCALE_SIZE + REALS - 1) / REALS)
  fetch_ahead(array_from(fans.subscales, first), m * REALS * VMS_GROUP_FANS);
}

// `listed` is an item of fans.nodes.
TERCET_INLINE void fetch_vertex(Fans fans, Index listed) {
  fetch_ahead(fans.flows, listed * (FLOW_SIZE / LIST_SCALE));
  fetch_ahead(fans.flows, listed * (FLOW_SIZE / LIST_SCALE) + FLOW_PROJECTION);
  fetch_ahead(fans.places, listed * (PLACE_SIZE / LIST_SCALE));
}

// The fans are number `own` onwards of the `stride` that a round can hold.
TERCET_INLINE void walk_fans(Team team, Fans fans, int own, int stride, Pack viscosity, Pack dt) {
  const bool is_forced = is_given(fans.forces);
  fetch_subscales(fans, 0, own);
  int newest = fans.nodes[3 * VMS_GROUP_FANS];
  Vertex at[4];  // those of the element in hand
  VMS_FOR(a, 3) read_vertex(fans, a, dt, at, a);
  if (is_forced) VMS_FOR(a, 3) add_push(&at[a], force_at(fans, a), dt);
  clear_sums(at);
  int k = 0;
  TERCET_ROLLED
  for (; k < fans.length; ++k) {
    // A lone fan need not step its padding.
    if (TERCET_PACK_WIDTH == 1 && newest == fans.nodes[0]) break;
    read_vertex(fans, k + 3, dt, at, 3);
    if (k + 1 < fans.length) fetch_subscales(fans, k + 1, own);
    newest = fans.nodes[(k + 4) * VMS_GROUP_FANS];
    if (is_forced) add_push(&at[3], force_at(fans, k + 3), dt);
    Element e;
    find_gradients(at, 0, &e);
    convect(at, 0, &e, row_of(fans.subscales, k), viscosity, dt);
    damp(at, 0, &e, row_of(fans.subscales, k), dt);
    if (k + 1 < fans.length) fetch_vertex(fans, newest);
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

// Steps the subscales of a tile's elements, and sums (N, R, B') at its nodes.
TERCET_KERNEL_AT(ELEMENT_LANES)
element_step(Team team, FanArrays arrays, Rounds rounds, double dt, TERCET_INOUT(Real) subscales,
             TERCET_INOUT(Real) partials) {
  const TileWork tile = arrays.tiles[team_index(team)];
  const int stride = rounds.groups * VMS_GROUP_FANS;
  int q = tile.first_sum;
  fetch_round(team, arrays, rounds, q, tile.first_group);
  for (int group = tile.first_group; group < tile.end_group; group += rounds.groups) {
    TERCET_FOR_PACKS(team, own, 0, smaller(stride, (tile.end_group - group) * VMS_GROUP_FANS)) {
      const Fans fans = fans_at(arrays, subscales, tile.member, group + own / VMS_GROUP_FANS,
                                own % VMS_GROUP_FANS);
      walk_fans(team, fans, own, stride, viscosity_of(arrays, tile), splat(dt));
    }
    team_barrier(team);
    if (group + rounds.groups < tile.end_group)
      fetch_round(team, arrays, rounds, q + 1, group + rounds.groups);
    add_round(team, rounds, q++, stride, array_from(partials, first_partial_of(arrays, tile)));
    team_array_barrier(team);
  }
}
TERCET_FLOPS(element_step, ELEMENT_FLOPS)

TERCET_KERNELS_END

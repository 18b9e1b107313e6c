// The element pass for one lane, whose Pack is a group of fans.
#pragma once

#include "kernels/vms/stages.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

// Leaves the sums at each vertex as rows.
TERCET_INLINE void step_fans(Fans fans, Pack viscosity, Pack dt, Vertex* fan) {
  const int vertices = fans.length + 3;
  const bool is_forced = is_given(fans.forces);
  Vector force[FAN_VERTICES];
  VMS_FOR(k, 2) read_vertex(fans, k, dt, fan, k);
  VMS_ROLLED(k, 2, vertices) read_vertex(fans, k, dt, fan, k);
  for (int k = 8; k < vertices * TERCET_PACK_WIDTH; k += 16)
    fetch_near(fans.nodes, FETCH_ENTRIES + k);
  for (int k = 0; is_forced && k < vertices; ++k) put_vector(&force[k], force_at(fans, k));
  run_stages(fan, fans.length, fans.subscales, is_forced, force, viscosity, dt);
  VMS_ROLLED(k, 0, vertices) turn_sums(fan[k].sums);
}

// Adds the rows of each fan in turn to the tile's partials. Returns how many of `vertices` it read.
TERCET_INLINE int add_fans(const Vertex* fan, TERCET_IN(ShortIndex) vertices,
                           TERCET_INOUT(Real) partials) {
  Index next = 0;
  VMS_FOR(m, TERCET_PACK_WIDTH) {
    const int count = vertices[next++];  // 0 for a fan that pads the group, and otherwise 4 or more
    VMS_FOR(k, FAN_VERTICES) {
      if (k > 3 ? k >= count : k == 0 && count == 0) break;
      add_row(array_from(partials, (Index)vertices[next + k] * (SUM_SIZE / LIST_SCALE)),
              fan[k].sums, m);
    }
    next += count;
  }
  return (int)next;
}

// Each group prefetches its share of the next team's nodes.
TERCET_KERNEL element_step(Team team, FanArrays arrays, TileLists lists, double dt,
                           TERCET_INOUT(Real) subscales, TERCET_INOUT(Real) partials) {
  const TileWork tile = arrays.tiles[team_index(team)];
  const TileWork next = arrays.tiles[(team_index(team) + 1) % team_count(team)];
  const int share =
      (next.end_partial - next.first_partial) / (tile.end_group - tile.first_group) + 1;
  const Index first_partial = first_partial_of(arrays, tile);
  for (int k = 0; k < tile.end_partial - tile.first_partial; ++k)
    clear_row(array_from(partials, first_partial + (Index)k * SUM_SIZE));
  int fetched = next.first_partial, entry = tile.first_sum;
  for (int group = tile.first_group; group < tile.end_group; ++group) {
    Vertex fan[FAN_VERTICES];
    step_fans(fans_at(arrays, subscales, tile.member, group, 0), viscosity_of(arrays, tile),
              splat(dt), fan);
    fetch_near(lists.partial_nodes, fetched + FETCH_ENTRIES / 4);
    fetch_near(lists.vertices, entry + FETCH_ENTRIES);
    const int end = smaller(fetched + share, next.end_partial);
    for (; fetched < end; ++fetched) fetch_node(arrays, lists, next.member, fetched, partials);
    entry += add_fans(fan, array_from(lists.vertices, entry), array_from(partials, first_partial));
  }
}
TERCET_FLOPS(element_step, ELEMENT_FLOPS)

TERCET_KERNELS_END

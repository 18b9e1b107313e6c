// The element pass for one lane, whose Pack is the members of a batch from the tile's own on. It
// takes one fan at a time, and so gathers each of the tile's nodes only once.
//
//   scratch    [node of the tile][SLOT_PACKS][member]  the flow, and then the sums
//   subscales  [Pack of members][element][vertex][component][member]
#pragma once

#include "kernels/vms/stages.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

// A Pack that reaches past the last member repeats it.
typedef struct {
  int count;
  TERCET_IN(int) first_nodes;  // by member
} Members;

TERCET_INLINE Index in_slot(int node, int value) {
  return ((Index)node * SLOT_PACKS + value) * TERCET_PACK_WIDTH;
}

TERCET_INLINE void read_slot(Team team, FanArrays arrays, int slot, Index node, Pack dt,
                             Vertex* fan, int k) {
  Pack flow[SUM_VALUES];
  VMS_FOR(v, SUM_VALUES) flow[v] = load_pack(team_scratch(team), in_slot(slot, v));
  set_flow(&fan[k], flow, dt);
  const Index x = node * PLACE_SIZE;
  set_place(
      fan, k,
      vector_of(splat(arrays.places[x]), splat(arrays.places[x + 1]), splat(arrays.places[x + 2])));
}

// `slots` are the fan's vertices, and `nodes` the tile's nodes.
TERCET_INLINE void step_fan(Team team, FanArrays arrays, int count, TERCET_IN(ShortIndex) slots,
                            TERCET_IN(int) nodes, TERCET_IN(int) first_nodes,
                            TERCET_INOUT(Real) subscales, Pack viscosity, Pack dt) {
  const bool is_forced = is_given(arrays.forces);
  Vertex fan[FAN_VERTICES];
  Vector force[FAN_VERTICES];
  VMS_FOR(k, 2)
  read_slot(team, arrays, slots[k] / LIST_SCALE, nodes[slots[k] / LIST_SCALE], dt, fan, k);
  VMS_ROLLED(k, 2, count)
  read_slot(team, arrays, slots[k] / LIST_SCALE, nodes[slots[k] / LIST_SCALE], dt, fan, k);
  for (int k = 0; is_forced && k < count; ++k) {
    put_vector(&force[k],
               gathered_vector(array_from(arrays.forces, (Index)nodes[slots[k] / LIST_SCALE] * 4),
                               first_nodes, 4));
  }
  run_stages(fan, count - 3, subscales, is_forced, force, viscosity, dt);
  VMS_ROLLED(k, 0, count) {
    const int next =
        slots[count + 1 + smaller(k, slots[count] - 1)] / LIST_SCALE;  // of the next fan
    VMS_FOR(v, SUM_VALUES) fetch_near(team_scratch(team), in_slot(next, v));
    const Index sums = in_slot(slots[k] / LIST_SCALE, SUM_VALUES);
    VMS_FOR(v, SUM_VALUES) {
      const Index sum = sums + v * TERCET_PACK_WIDTH;
      store_pack(team_scratch(team), sum, load_pack(team_scratch(team), sum) + fan[k].sums[v]);
    }
  }
}

TERCET_KERNEL batch_element_step(Team team, FanArrays arrays, TileLists lists, Members members,
                                 double dt, TERCET_INOUT(Real) subscales,
                                 TERCET_INOUT(Real) partials) {
  const TileWork tile = arrays.tiles[team_index(team)];
  const int slots = tile.end_partial - tile.first_partial;
  const int count = smaller(members.count - tile.member, TERCET_PACK_WIDTH);
  Real viscosities[TERCET_PACK_WIDTH];
  VMS_FOR(m, TERCET_PACK_WIDTH) {
    viscosities[m] =
        (Real)arrays.fluids[(tile.member + smaller(m, count - 1)) * FLUID_SIZE + FLUID_VISCOSITY];
  }
  for (int slot = 0; slot < slots; ++slot) {
    const int partial = tile.first_partial + slot;
    const Index later = lists.partial_nodes[partial + FETCH_SLOTS];
    for (int m = 0; m < count; ++m)
      fetch_near(arrays.flows, ((tile.member + m) * arrays.nodes + later) * FLOW_SIZE);
    fetch_near(arrays.places, later * PLACE_SIZE);
    Pack flow[FLOW_SIZE];
    gather_rows(array_from(arrays.flows, (Index)lists.partial_nodes[partial] * FLOW_SIZE),
                array_from(members.first_nodes, tile.member), FLOW_SIZE, FLOW_SIZE, flow);
    VMS_FOR(v, SLOT_PACKS)
    store_pack(team_scratch(team), in_slot(slot, v), v < SUM_VALUES ? flow[v] : splat(0));
  }

  Index entry = tile.first_sum;
  for (int fan = tile.first_group; fan < tile.end_group; ++fan) {
    const int vertices = lists.vertices[entry++];
    const Index row = tile.member / TERCET_PACK_WIDTH * arrays.rows + arrays.first_row[fan];
    step_fan(team, arrays, vertices, array_from(lists.vertices, entry),
             array_from(lists.partial_nodes, tile.first_partial),
             array_from(members.first_nodes, tile.member), row_of(subscales, row),
             pack_of(viscosities), splat(dt));
    entry += vertices;
  }

  for (int slot = 0; slot < slots; ++slot) {
    Pack sums[SUM_SIZE];
    VMS_FOR(v, SUM_VALUES) sums[v] = load_pack(team_scratch(team), in_slot(slot, SUM_VALUES + v));
    turn_sums(sums);
    VMS_FOR(m, TERCET_PACK_WIDTH) {
      if (m >= count) break;
      const Index partial = (tile.member + m) * arrays.partials + tile.first_partial + slot;
      if (slot + FETCH_SLOTS < slots) fetch_near(partials, (partial + FETCH_SLOTS) * SUM_SIZE);
      clear_row(array_from(partials, partial * SUM_SIZE));
      add_row(array_from(partials, partial * SUM_SIZE), sums, m);
    }
  }
}
TERCET_FLOPS(batch_element_step, ELEMENT_FLOPS)

TERCET_KERNELS_END

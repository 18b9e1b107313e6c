// What every schedule of the element pass reads.
//
// A tile's fans lie in groups of VMS_GROUP_FANS, each padded to the length of its first. A row is
// one element of each fan in a group, and group g has the rows first_row[g] to first_row[g + 1]
// - 1.
//   fan_nodes  [group][vertex][fan]  each times LIST_SCALE
//   subscales  [member][row][vertex][component][fan]
#pragma once

#include "common/device/language/rows.h"
#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

typedef struct {
  Index nodes;                // of one member
  Index partials;             // the same
  Index rows;                 // the same
  TERCET_IN(TileWork) tiles;  // one for each team
  TERCET_IN(int) first_row;
  TERCET_IN(int) fan_nodes;
  TERCET_IN(Real) places;
  TERCET_IN(Real) flows;
  TERCET_IN(Real) forces;  // [member][node][4], or empty
  TERCET_IN(double) fluids;
} FanArrays;

// A Pack of one member's fans, with each array from where they have their part.
typedef struct {
  int length;
  TERCET_IN(int) nodes;
  TERCET_IN(Real) places;
  TERCET_IN(Real) flows;
  TERCET_IN(Real) forces;
  TERCET_INOUT(Real) subscales;
} Fans;

TERCET_INLINE Fans fans_at(FanArrays arrays, TERCET_INOUT(Real) subscales, int member, int group,
                           int fan) {
  const Index row = arrays.first_row[group], node = member * arrays.nodes;
  const Fans fans = {
      arrays.first_row[group + 1] - (int)row,
      array_from(arrays.fan_nodes, (row + 3 * (Index)group) * VMS_GROUP_FANS + fan),
      arrays.places,
      array_from(arrays.flows, node * FLOW_SIZE),
      array_from(arrays.forces, is_given(arrays.forces) ? node * 4 : 0),
      array_from(subscales, (member * arrays.rows + row) * SUBSCALE_SIZE * VMS_GROUP_FANS + fan)};
  return fans;
}

// The subscales from row k on.
#define row_of(subscales, k) array_from(subscales, (Index)(k) * SUBSCALE_SIZE * VMS_GROUP_FANS)

// From rows of four values.
TERCET_INLINE Vector gathered_vector(TERCET_IN(Real) array, TERCET_IN(int) list, int stride) {
  Pack values[4];
  gather_rows(array, list, stride, 4, values);
  return vector_of(values[0], values[1], values[2]);
}

TERCET_INLINE Vector force_at(Fans fans, int k) {
  return gathered_vector(fans.forces, array_from(fans.nodes, k * VMS_GROUP_FANS), 4 / LIST_SCALE);
}

// Reads vertex k of the fans into fan[place].
TERCET_INLINE void read_vertex(Fans fans, int k, Pack dt, Vertex* fan, int place) {
  Pack flow[FLOW_SIZE];
  gather_rows(fans.flows, array_from(fans.nodes, k * VMS_GROUP_FANS), FLOW_SIZE / LIST_SCALE,
              FLOW_SIZE, flow);
  set_flow(&fan[place], flow, dt);
  keep_order();
  set_place(fan, place,
            gathered_vector(fans.places, array_from(fans.nodes, k * VMS_GROUP_FANS),
                            PLACE_SIZE / LIST_SCALE));
}

// After read_vertex(), if there is a force.
TERCET_INLINE void add_push(Vertex* vertex, Vector force, Pack dt) {
  put_vector(&vertex->push, add_scaled(dt, force, vertex->push));
}

TERCET_INLINE Pack viscosity_of(FanArrays arrays, TileWork tile) {
  return splat(arrays.fluids[tile.member * FLUID_SIZE + FLUID_VISCOSITY]);
}

TERCET_INLINE Index first_partial_of(FanArrays arrays, TileWork tile) {
  return (tile.member * arrays.partials + tile.first_partial) * SUM_SIZE;
}

TERCET_KERNELS_END

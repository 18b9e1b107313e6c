// The formulas of one node.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// What the last element pass read and left. Node n has the partials node_partials[first_partial[n]]
// to node_partials[first_partial[n + 1] - 1], in the order of the whole mesh's tiles.
typedef struct {
  Index nodes;          // of one member
  Index partial_count;  // the same
  TERCET_IN(int) first_partial;
  TERCET_IN(int) node_partials;
  TERCET_IN(Real) partials;
  TERCET_IN(Real) places;
  TERCET_IN(double) fluids;
} NodeSums;

// Node n has the boundary terms first_term[n] to first_term[n + 1] - 1.
typedef struct {
  TERCET_IN(int) first_term;
  TERCET_IN(int) term_faces;
  TERCET_IN(double) vectors;  // [member][term][4]
  TERCET_IN(double) faces;    // [member][face][FACE_SIZE]
  Index vector_values;        // of one member
  Index face_values;          // the same
} BoundaryArrays;

TERCET_INLINE Record face_of_term(BoundaryArrays boundary, Index member, Index term) {
  return load_record(boundary.faces,
                     member * boundary.face_values + boundary.term_faces[term] * FACE_SIZE);
}

TERCET_INLINE Record vector_of_term(BoundaryArrays boundary, Index member, Index term) {
  return load_record(boundary.vectors, member * boundary.vector_values + 4 * term);
}

TERCET_INLINE double dot_of_three(Record a, Record b) {
  return record_element(a, 0) * record_element(b, 0) + record_element(a, 1) * record_element(b, 1) +
         record_element(a, 2) * record_element(b, 2);
}

TERCET_INLINE Record with_last(Record record, double last) {
  return record_of(record_element(record, 0), record_element(record, 1), record_element(record, 2),
                   last);
}

// record - (record . unit) unit. The unit vector's last value must be 0, so that the pressure
// stays.
TERCET_INLINE Record without_part_along(Record record, Record unit) {
  return record - dot_of_three(record, unit) * unit;
}

typedef struct {
  Record residual;    // (Ru, Rp)
  Record projection;  // B
} Totals;

TERCET_INLINE Totals totals_at(NodeSums sums, Index node, Index member) {
  Record first = record_of(0, 0, 0, 0), second = first;  // (N, R) and B'
  const int end = sums.first_partial[node + 1];
  TERCET_IN_ORDER
  for (int k = sums.first_partial[node]; k < end; ++k) {
    const Index partial = (member * sums.partial_count + sums.node_partials[k]) * SUM_SIZE;
    first = first + load_real_record(sums.partials, partial);
    second = second + load_real_record(sums.partials, partial + SUM_PROJECTION);
  }
  const double acoustic = sums.fluids[member * FLUID_SIZE + FLUID_SOUND_SPEED_SQUARED] * (1.0 / 24);
  const Totals totals = {
      with_last((1.0 / 120) * (second - first), acoustic * record_element(first, 3)),
      with_last((1.0 / 120) * second, 0)};
  return totals;
}

TERCET_INLINE double inverse_mass_at(NodeSums sums, Index node) {
  return sums.places[node * PLACE_SIZE + PLACE_INVERSE_MASS];
}

// An outlet's term in Ru: its load along n_A, and where the flow q = U . n_A is inwards, a damping
// of |q| U/2. The part along the normal would lower the pressure, so it spares a flow up to
// FACE_SPARED.
TERCET_INLINE Record outlet_term(Record face, double loading, Record normal, Record flow) {
  const double outflow = dot_of_three(flow, normal), limit = record_element(face, FACE_SPARED);
  const double inflow = outflow < 0 ? -outflow : 0.0;
  const double damping = record_element(face, FACE_BACKFLOW) * inflow;
  const double spared = damping * (inflow < limit ? inflow : limit) * record_element(normal, 3);
  return with_last((loading * record_element(face, FACE_VALUE) + spared) * normal + damping * flow,
                   0);
}

enum { NODE_FLOPS = 64 };  // of a step, with a usual number of partials

// Applies a node's boundary terms to its `updated` (u, p). `flow` is U, `factor` is dt/m, and
// `loading` is 1, or 0 to leave out the outlets' loads.
TERCET_INLINE Record with_boundary(Record updated, Record flow, double factor, double loading,
                                   BoundaryArrays boundary, Index node, Index member) {
  const int end = boundary.first_term[node + 1];
  for (int term = boundary.first_term[node]; term < end; ++term) {
    const Record face = face_of_term(boundary, member, term),
                 vector = vector_of_term(boundary, member, term);
    const int kind = (int)record_element(face, FACE_KIND);
    if (kind == FACE_IS_OUTLET) {
      updated = updated - factor * outlet_term(face, loading, vector, flow);
    } else if (kind == FACE_IS_SLIP) {
      updated = without_part_along(updated, vector);
    } else {
      updated = with_last(record_element(face, FACE_VALUE) * vector, record_element(updated, 3));
    }
  }
  return updated;
}

// pi has no part across a symmetry face. Otherwise nothing would tie together the pressures on the
// two faces of a slab that is one element thick.
TERCET_INLINE Record along_slip_faces(Record projection, BoundaryArrays boundary, Index node) {
  for (int term = boundary.first_term[node]; term < boundary.first_term[node + 1]; ++term) {
    if ((int)record_element(face_of_term(boundary, 0, term), FACE_KIND) == FACE_IS_SLIP)
      projection = without_part_along(projection, vector_of_term(boundary, 0, term));
  }
  return projection;
}

// Steps a member's node, and leaves pi and the flow at the middle of the next step for the next
// element pass. Returns the new (u, p).
TERCET_INLINE Record step_node(Index node, Index member, double dt, NodeSums sums,
                               BoundaryArrays boundary, TERCET_INOUT(double) state,
                               TERCET_INOUT(Real) flows) {
  const Index own = member * sums.nodes + node;
  const Totals totals = totals_at(sums, node, member);
  const double inverse_mass = inverse_mass_at(sums, node);
  const Record old = load_record(state, own * STATE_SIZE);
  Record projection = totals.projection, updated = old - (dt * inverse_mass) * totals.residual;
  if (boundary.first_term[node] < boundary.first_term[node + 1]) {
    projection = along_slip_faces(projection, boundary, node);
    updated = with_boundary(updated, load_real_record(flows, own * FLOW_SIZE), dt * inverse_mass, 1,
                            boundary, node, member);
  }
  store_record(state, own * STATE_SIZE, updated);
  store_real_record(flows, own * FLOW_SIZE, updated + 0.5 * (updated - old));
  store_real_record(flows, own * FLOW_SIZE + FLOW_PROJECTION, inverse_mass * projection);
  return updated;
}

// The larger of `fastest` and scale |u|^2. A state that is not finite counts as infinitely fast,
// unless the scale is 0.
TERCET_INLINE double faster(double fastest, Record state, double scale) {
  const double squared = dot_of_three(state, state);
  const double pressure = record_element(state, 3);
  const double speed = scale * (squared + pressure * pressure < INFINITY ? squared : INFINITY);
  return speed > fastest ? speed : fastest;
}

TERCET_KERNELS_END

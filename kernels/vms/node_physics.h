// The formulas of one node.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// The sums of the last element pass. Node n has the partials places[first[n]] to
// places[first[n + 1] - 1], in the order of the whole mesh's blocks.
typedef struct {
  MemberLayout layout;
  TERCET_IN(int) first;
  TERCET_IN(int) places;
  TERCET_IN(double) partials;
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

TERCET_INLINE Record member_record(TERCET_IN(double) values, Index first, int width) {
  if (width == 1) return load_record(values, first);
  return record_of(values[first], values[first + width], values[first + 2 * width],
                   values[first + 3 * width]);
}

// (Ru, Rp) of the last element pass, added in the order of the node pass.
TERCET_INLINE Record member_residual(NodeSums sums, Index node, Index member) {
  Record sum = record_of(0, 0, 0, 0);
  for (int k = sums.first[node]; k < sums.first[node + 1]; ++k)
    sum = sum + member_record(sums.partials, sums.places[k] * sums.layout.partial_size + member,
                              sums.layout.width);
  return sum;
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

enum { NODE_FLOPS = 56 };  // of a step, with a usual number of partials

// A member's (u, p) - factor (Ru, Rp) at a node, with the boundary applied. `factor` is dt/m, and
// `loading` is 1, or 0 to leave out the outlets' loads. Only boundary terms read `flow`, which is
// U.
TERCET_INLINE Record stepped(Record old, Record flow, Record residual, double factor,
                             double loading, BoundaryArrays boundary, Index node, Index member) {
  Record updated = old - factor * residual;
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

// The flow extrapolated to the middle of the next step.
TERCET_INLINE Record extrapolated(Record old, Record updated) {
  return updated + 0.5 * (updated - old);
}

// Steps a single run's node, and leaves pi and the extrapolated flow for the next element pass.
// Returns the new (u, p).
TERCET_INLINE Record step_node(Index node, double dt, NodeSums sums, BoundaryArrays boundary,
                               TERCET_INOUT(double) state, TERCET_INOUT(double) nodes) {
  Record residual = record_of(0, 0, 0, 0), projection = residual;
  const int end = sums.first[node + 1];
  for (int k = sums.first[node]; k < end; ++k) {
    const Index partial = (Index)sums.places[k] * SUM_SIZE;
    residual = residual + load_record(sums.partials, partial + SUM_RESIDUAL);
    projection = projection + load_record(sums.partials, partial + SUM_PROJECTION);
  }
  const double inverse_mass = nodes[node * NODE_SIZE + NODE_INVERSE_MASS];
  const Record old = load_record(state, node * STATE_SIZE);
  const bool has_terms = boundary.first_term[node] < boundary.first_term[node + 1];
  if (has_terms) projection = along_slip_faces(projection, boundary, node);
  store_record(nodes, node * NODE_SIZE + NODE_PROJECTION, inverse_mass * projection);
  const Record flow = has_terms ? load_record(nodes, node * NODE_SIZE + NODE_FLOW) : old;
  const Record updated = stepped(old, flow, residual, dt * inverse_mass, 1, boundary, node, 0);
  store_record(state, node * STATE_SIZE, updated);
  store_record(nodes, node * NODE_SIZE + NODE_FLOW, extrapolated(old, updated));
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

// The formulas of one node.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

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
TERCET_INLINE Record member_residual(MemberLayout layout, TERCET_IN(int) first_partial,
                                     TERCET_IN(int) node_partials, TERCET_IN(double) partials,
                                     Index node, Index member) {
  Record sum = record_of(0, 0, 0, 0);
  for (int k = first_partial[node]; k < first_partial[node + 1]; ++k)
    sum = sum +
          member_record(partials, node_partials[k] * layout.partial_size + member, layout.width);
  return sum;
}

// An outlet's term in Ru: loading p0 n_A - backflow min(U . n_A, 0) U, where p0 is the face's load.
// An open inlet damps only the tangential part of U, which leaves its pressure as given.
TERCET_INLINE Record outlet_term(Record face, bool is_inlet, double loading, Record normal,
                                 Record flow) {
  const double outflow = dot_of_three(flow, normal);
  const double damping = record_element(face, FACE_BACKFLOW) * (outflow < 0 ? -outflow : 0.0);
  const double spared = is_inlet ? damping * outflow * record_element(normal, 3) : 0.0;
  return with_last((loading * record_element(face, FACE_VALUE) - spared) * normal + damping * flow,
                   0);
}

enum { NODE_FLOPS = 56 };  // of a step, with a usual number of partials

// A node's boundary terms, and where its member's faces and term vectors begin.
typedef struct {
  Index first, end, faces, vectors;
} Terms;

// (u, p) - factor (Ru, Rp), with the boundary applied. `factor` is dt/m, and `loading` is
// 1, or 0 to leave out the outlets' loads.
TERCET_INLINE Record stepped(Record old, Record flow, Record residual, double factor,
                             double loading, Terms terms, TERCET_IN(int) term_faces,
                             TERCET_IN(double) term_vectors, TERCET_IN(double) faces) {
  Record updated = old - factor * residual;
  for (Index term = terms.first; term < terms.end; ++term) {
    const Record face = load_record(faces, terms.faces + term_faces[term] * FACE_SIZE);
    const Record vector = load_record(term_vectors, terms.vectors + term * 4);
    const int kind = (int)record_element(face, FACE_KIND);
    if (kind >= FACE_IS_OUTLET) {
      updated =
          updated - factor * outlet_term(face, kind == FACE_IS_OPEN_INLET, loading, vector, flow);
    } else if (kind == FACE_IS_SLIP) {
      updated = without_part_along(updated, vector);
    } else {
      updated = with_last(record_element(face, FACE_VALUE) * vector, record_element(updated, 3));
    }
  }
  return updated;
}

// The flow extrapolated to the middle of the next step.
TERCET_INLINE Record extrapolated(Record old, Record updated) {
  return updated + 0.5 * (updated - old);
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

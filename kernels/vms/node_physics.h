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

// p0 n_A - backflow min(U . n_A, 0) U
TERCET_INLINE Record outlet_term(Record face, Record normal, Record flow) {
  const double outflow = dot_of_three(flow, normal);
  const double inflow = outflow < 0 ? -outflow : 0.0;
  return with_last(record_element(face, FACE_VALUE) * normal +
                       (record_element(face, FACE_BACKFLOW) * inflow) * flow,
                   0);
}

// A node's boundary terms, and where its lane's faces and term vectors begin.
typedef struct {
  Index first, end, faces, vectors;
} Terms;

// (u, p) - factor (Ru, Rp), with the boundary applied. `factor` is dt/m.
TERCET_INLINE Record stepped(Record old, Record flow, Record residual, double factor, Terms terms,
                             TERCET_IN(int) term_faces, TERCET_IN(double) term_vectors,
                             TERCET_IN(double) faces) {
  Record updated = old - factor * residual;
  for (Index term = terms.first; term < terms.end; ++term) {
    const Record face = load_record(faces, terms.faces + term_faces[term] * FACE_SIZE);
    const Record vector = load_record(term_vectors, terms.vectors + term * 4);
    if (record_element(face, FACE_IS_OUTLET) != 0) {
      updated = updated - factor * outlet_term(face, vector, flow);
    } else {
      updated = with_last(record_element(face, FACE_VALUE) * vector, record_element(updated, 3));
    }
  }
  return updated;
}

// To the middle of the next step.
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

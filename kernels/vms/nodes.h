// Kernels over nodes. Each adds its partials in the order of the whole mesh's blocks.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

typedef struct {
  Record residual, projection;
} Sums;

TERCET_INLINE Sums sums_at(Index node, TERCET_IN(int) first_partial, TERCET_IN(int) node_partials,
                           TERCET_IN(double) partials) {
  Sums sums = {record_of(0, 0, 0, 0), record_of(0, 0, 0, 0)};
  const int end = first_partial[node + 1];
  for (int k = first_partial[node]; k < end; ++k) {
    const Index first = (Index)node_partials[k] * SUM_SIZE;
    sums.residual = sums.residual + load_record(partials, first + SUM_RESIDUAL);
    sums.projection = sums.projection + load_record(partials, first + SUM_PROJECTION);
  }
  return sums;
}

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

// |u|^2, or infinity if the node's state is not finite.
TERCET_INLINE double squared_speed(Record state) {
  const double squared = dot_of_three(state, state);
  const double pressure = record_element(state, 3);
  return squared + pressure * pressure < INFINITY ? squared : INFINITY;
}

// Steps u and p, applies the boundary terms, and leaves pi and the extrapolated flow for the next
// element pass. Each team reports its largest squared_speed().
TERCET_KERNEL node_step(Team team, Index count, double dt, TERCET_IN(int) first_partial,
                        TERCET_IN(int) node_partials, TERCET_IN(double) partials,
                        TERCET_IN(int) first_term, TERCET_IN(int) term_faces,
                        TERCET_IN(double) term_vectors, TERCET_IN(double) faces,
                        TERCET_INOUT(double) state, TERCET_INOUT(double) nodes,
                        TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  const int last_partial = first_partial[count] - 1;
  TERCET_FOR_SHARE(team, node, count) {
    if (TERCET_PACK_WIDTH > 1) {
      for (int k = first_partial[node]; k < first_partial[node + 1]; ++k) {
        fetch_ahead(partials,
                    (Index)node_partials[smaller(k + FETCH_PARTIALS, last_partial)] * SUM_SIZE);
      }
    }
    const Sums sums = sums_at(node, first_partial, node_partials, partials);
    const Record old = load_record(state, node * STATE_SIZE);
    const double inverse_mass = nodes[node * NODE_SIZE + NODE_INVERSE_MASS];
    Record updated = old - (dt * inverse_mass) * sums.residual;
    for (Index term = first_term[node]; term < first_term[node + 1]; ++term) {
      const Record face = load_record(faces, term_faces[term] * FACE_SIZE);
      const Record vector = load_record(term_vectors, term * 4);
      if (record_element(face, FACE_IS_OUTLET) != 0) {
        const Record flow = load_record(nodes, node * NODE_SIZE + NODE_FLOW);
        updated = updated - (dt * inverse_mass) * outlet_term(face, vector, flow);
      } else {
        updated = with_last(record_element(face, FACE_VALUE) * vector, record_element(updated, 3));
      }
    }
    store_record(state, node * STATE_SIZE, updated);
    store_record(nodes, node * NODE_SIZE + NODE_FLOW, updated + 0.5 * (updated - old));
    store_record(nodes, node * NODE_SIZE + NODE_PROJECTION, inverse_mass * sums.projection);
    const double speed = squared_speed(updated);
    fastest = speed > fastest ? speed : fastest;
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}

// The state and the sums of the last element pass, at a list of nodes.
TERCET_KERNEL sample_nodes(Team team, Index count, TERCET_IN(int) list,
                           TERCET_IN(int) first_partial, TERCET_IN(int) node_partials,
                           TERCET_IN(double) partials, TERCET_IN(double) state,
                           TERCET_OUT(double) samples) {
  TERCET_FOR_SHARE(team, k, count) {
    const Index node = list[k];
    const Sums sums = sums_at(node, first_partial, node_partials, partials);
    store_record(samples, k * SAMPLE_SIZE, load_record(state, node * STATE_SIZE));
    store_record(samples, k * SAMPLE_SIZE + SAMPLE_RESIDUAL, sums.residual);
    store_record(samples, k * SAMPLE_SIZE + SAMPLE_PROJECTION, sums.projection);
  }
}

// The terms w_A . (u_A, p_A) of a weighted sum over a list of nodes, such as a face's flow rate.
TERCET_KERNEL weigh_nodes(Team team, Index count, TERCET_IN(int) list, TERCET_IN(double) weights,
                          TERCET_IN(double) state, TERCET_OUT(double) terms) {
  TERCET_FOR_SHARE(team, k, count) {
    const Record weight = load_record(weights, k * 4);
    const Record value = load_record(state, (Index)list[k] * STATE_SIZE);
    terms[k] = dot_of_three(weight, value) + record_element(weight, 3) * record_element(value, 3);
  }
}

TERCET_KERNELS_END

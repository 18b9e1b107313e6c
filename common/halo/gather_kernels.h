// Summing the copies of nodes, and moving the values that lists of addresses pick out.
#pragma once

#include "common/device/language/kernel.h"
#include "common/halo/node_run.h"

TERCET_KERNELS_BEGIN(tercet)

// A CPU prefetches the copies of the node this far ahead, whose addresses the hardware cannot
// foresee.
enum { FETCH_NODES = 96 };

TERCET_INLINE void sum_copies(NodeRun run, int node, int copies, Index offset,
                              TERCET_IN(int) addresses, TERCET_INOUT(Real) values) {
  const Index first = run.first + (Index)node * copies;
  if (TERCET_PACK_WIDTH > 1 && node + FETCH_NODES < run.nodes) {
    const Index later = first + FETCH_NODES * copies;
    for (int k = 0; k < copies; ++k) fetch_ahead(values, offset + addresses[later + k]);
  }
  Real sum = values[offset + addresses[first]];
  TERCET_IN_ORDER
  for (int k = 1; k < copies; ++k) sum += values[offset + addresses[first + k]];
  for (int k = 0; k < copies; ++k) values[offset + addresses[first + k]] = sum;
}

// The same on a CPU for nodes of two copies, four nodes at a time. Their first copies lie in order,
// and share a prefetch. Returns how many nodes are done.
TERCET_INLINE int sum_pairs(NodeRun run, Index offset, TERCET_IN(int) addresses,
                            TERCET_INOUT(Real) values) {
  int node = 0;
  for (; node + FETCH_NODES + 4 <= run.nodes; node += 4) {
    const Index first = run.first + 2 * (Index)node, later = first + 2 * FETCH_NODES;
    fetch_ahead(values, offset + addresses[later]);
    Real sums[4];
    TERCET_UNROLL
    for (int k = 0; k < 4; ++k) {
      fetch_ahead(values, offset + addresses[later + 2 * k + 1]);
      sums[k] =
          values[offset + addresses[first + 2 * k]] + values[offset + addresses[first + 2 * k + 1]];
    }
    TERCET_UNROLL
    for (int k = 0; k < 8; ++k) values[offset + addresses[first + k]] = sums[k / 2];
  }
  return node;
}

// A team takes one component of one run.
TERCET_KERNEL_AT(1024)
gather_scatter(Team team, int components, Index stride, TERCET_IN(int) halt,
               TERCET_IN(NodeRun) runs, TERCET_IN(int) addresses, TERCET_INOUT(Real) values) {
  const NodeRun run = runs[(int)team_index(team) / components];
  const Index offset = (int)team_index(team) % components * stride;
  if (is_halted(halt)) return;
  // Nodes on faces and edges are nearly all, and worth loops of known length.
  if (run.copies == 2) {
    const int done = TERCET_PACK_WIDTH > 1 ? sum_pairs(run, offset, addresses, values) : 0;
    TERCET_FOR_EACH(team, node, done, run.nodes)
      sum_copies(run, node, 2, offset, addresses, values);
  } else if (run.copies == 4) {
    TERCET_FOR_EACH(team, node, 0, run.nodes) sum_copies(run, node, 4, offset, addresses, values);
  } else {
    TERCET_FOR_EACH(team, node, 0, run.nodes) {
      sum_copies(run, node, run.copies, offset, addresses, values);
    }
  }
}
TERCET_FLOPS(gather_scatter, 4.0 / 7)  // for each copy, at degree 7

// The same sum, where an address of -1 - k stands for received value k. Were `received` an input,
// nvcc would make one read-only load of the choice between it and `values`.
TERCET_KERNEL gather_scatter_halo(Team team, int components, Index stride, Index received_stride,
                                  TERCET_IN(NodeRun) runs, TERCET_IN(int) addresses,
                                  TERCET_INOUT(Real) received, TERCET_INOUT(Real) values) {
  const NodeRun run = runs[(int)team_index(team) / components];
  const int c = (int)team_index(team) % components;
  TERCET_FOR_EACH(team, node, 0, run.nodes) {
    const Index first = run.first + (Index)node * run.copies;
    Real sum = -0.0F;  // adding to it changes no bit
    TERCET_IN_ORDER
    for (Index k = first; k < first + run.copies; ++k) {
      const int address = addresses[k];
      sum +=
          address < 0 ? received[c * received_stride - 1 - address] : values[c * stride + address];
    }
    for (Index k = first; k < first + run.copies; ++k) {
      if (addresses[k] >= 0) values[c * stride + addresses[k]] = sum;
    }
  }
}

// Pair k of `moves` is an address in `from`, then one in `to`.
TERCET_KERNEL move_values(Team team, Index count, TERCET_IN(int) halt, TERCET_IN(int) moves,
                          TERCET_IN(Real) from, TERCET_OUT(Real) to) {
  if (is_halted(halt)) return;
  TERCET_FOR_SHARE(team, k, count) {
    to[moves[2 * k + 1]] = from[moves[2 * k]];
  }
}

TERCET_KERNELS_END

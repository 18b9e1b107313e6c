// Summing and moving values that lists of addresses pick out.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

// A CPU also asks for the copies of a later node, whose places the hardware cannot foresee.
enum { FETCH_NODES = 96 };

TERCET_INLINE void sum_copies(Index node, Index nodes, int copies, Index offset,
                              TERCET_IN(int) addresses, TERCET_INOUT(double) values) {
  const Index first = node * copies;
  const Index later = node + FETCH_NODES;
  if (TERCET_PACK_WIDTH > 1 && later < nodes) {
    for (int k = 0; k < copies; ++k) fetch_ahead(values, offset + addresses[later * copies + k]);
  }
  double sum = values[offset + addresses[first]];
  for (int k = 1; k < copies; ++k) sum += values[offset + addresses[first + k]];
  for (int k = 0; k < copies; ++k) values[offset + addresses[first + k]] = sum;
}

// Each of `nodes` nodes has `copies` addresses in a row.
TERCET_KERNEL gather_scatter(Team team, Index nodes, int copies, int components, Index stride,
                             TERCET_IN(int) addresses, TERCET_INOUT(double) values) {
  for (Index offset = 0; offset < components * stride; offset += stride) {
    if (copies == 2) {  // most nodes, and worth a loop of known length
      TERCET_FOR_SHARE(team, node, nodes) {
        sum_copies(node, nodes, 2, offset, addresses, values);
      }
    } else {
      TERCET_FOR_SHARE(team, node, nodes) {
        sum_copies(node, nodes, copies, offset, addresses, values);
      }
    }
  }
}

// The same sum, where an address of -1 - k stands for received value k.
TERCET_KERNEL gather_scatter_halo(Team team, Index nodes, int copies, int components, Index stride,
                                  Index received_stride, TERCET_IN(int) addresses,
                                  TERCET_IN(double) received, TERCET_INOUT(double) values) {
  TERCET_FOR_SHARE(team, node, nodes) {
    for (int c = 0; c < components; ++c) {
      double sum = -0.0;  // adding to it changes no bit
      for (Index k = node * copies; k < (node + 1) * copies; ++k) {
        const int address = addresses[k];
        sum += address < 0 ? received[c * received_stride - 1 - address]
                           : values[c * stride + address];
      }
      for (Index k = node * copies; k < (node + 1) * copies; ++k) {
        if (addresses[k] >= 0) values[c * stride + addresses[k]] = sum;
      }
    }
  }
}

// Pair k of `moves` is an address in `from`, then one in `to`.
TERCET_KERNEL move_values(Team team, Index count, TERCET_IN(int) moves, TERCET_IN(double) from,
                          TERCET_OUT(double) to) {
  TERCET_FOR_SHARE(team, k, count) {
    to[moves[2 * k + 1]] = from[moves[2 * k]];
  }
}

TERCET_KERNELS_END

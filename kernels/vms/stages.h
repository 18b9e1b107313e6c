// The formulas for one lane. Each stage is a loop of its own round a fan, so that its values fit
// the registers.
#pragma once

#include "kernels/vms/fan_arrays.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

#define VMS_ROLLED(k, first, end) \
  TERCET_ROLLED                   \
  for (int k = (first); (k) < (end); ++(k))

// A CPU's own prefetcher falls behind, and many requests at once would stall it. So each turn of
// each stage fetches the next quarter of a later row of subscales.
TERCET_INLINE void begin_turn(TERCET_INOUT(Real) subscales, int turn) {
  enum { LINE = 64 / sizeof(Real), QUARTER = SUBSCALE_SIZE * TERCET_PACK_WIDTH / 4 };
  keep_order();
  VMS_FOR(line, (QUARTER + LINE - 1) / LINE)
  fetch_near(row_of(subscales, FETCH_ROWS), (Index)turn * QUARTER + line * LINE);
}

// Steps the n elements of fans whose vertices have been read, and leaves the sums there. `force` is
// by vertex.
TERCET_INLINE void run_stages(Vertex* fan, int n, TERCET_INOUT(Real) subscales, bool is_forced,
                              const Vector* force, Pack viscosity, Pack dt) {
  Element e[FAN_ELEMENTS];
  clear_sums(fan);
  for (int k = 0; is_forced && k < n + 3; ++k) add_push(&fan[k], force[k], dt);
  VMS_ROLLED(k, 0, n) {
    begin_turn(subscales, k);
    find_gradients(fan, k, &e[k]);
  }
  VMS_ROLLED(k, 0, n) {
    begin_turn(subscales, n + k);
    convect(fan, k, &e[k], row_of(subscales, k), viscosity, dt);
  }
  VMS_ROLLED(k, 0, n) {
    begin_turn(subscales, 2 * n + k);
    damp(fan, k, &e[k], row_of(subscales, k), dt);
  }
  VMS_ROLLED(k, 0, n) {
    begin_turn(subscales, 3 * n + k);
    find_residuals(fan, k, &e[k], row_of(subscales, k), viscosity);
    keep_order();
    if (is_forced) add_force(fan, k, &e[k], force);
  }
}

TERCET_INLINE void clear_row(TERCET_INOUT(Real) row) { VMS_FOR(v, SUM_SIZE) row[v] = 0; }

// Makes a row for add_row() of each element of SUM_VALUES Packs.
TERCET_INLINE void turn_sums(Pack* sums) {
  Pack rows[SUM_SIZE];
  VMS_FOR(v, SUM_SIZE) rows[v] = sums[smaller(v, SUM_VALUES - 1)];
  turn_to_rows(rows);
  VMS_FOR(v, SUM_SIZE) sums[v] = rows[v];
}

// From a tile's first_sum on, `vertices` has for each fan the number of its vertices, and then
// their places among the tile's nodes, times LIST_SCALE. Both lists are longer by FETCH_ENTRIES.
typedef struct {
  TERCET_IN(ShortIndex) vertices;
  TERCET_IN(int) partial_nodes;
} TileLists;

// Prefetches a member's node, and its partial.
TERCET_INLINE void fetch_node(FanArrays arrays, TileLists lists, Index member, int partial,
                              TERCET_INOUT(Real) partials) {
  const Index node = lists.partial_nodes[partial];
  fetch_ahead(arrays.flows, (member * arrays.nodes + node) * FLOW_SIZE);
  fetch_ahead(arrays.places, node * PLACE_SIZE);
  fetch_ahead(partials, (member * arrays.partials + partial) * SUM_SIZE);
}

TERCET_KERNELS_END

// Kernels that use each part of the language, in either precision.
#pragma once

#include "common/device/language/rows.h"
#include "common/device/language/vectors.h"

TERCET_KERNELS_BEGIN(tercet::testing)

typedef struct {
  int count;
  TERCET_IN(Real) left;
  TERCET_IN(Real) right;
} Operands;

enum { OPERATIONS = 12 };

// Stores `count` results of each operation in turn.
TERCET_KERNEL apply_operations(Team team, Operands given, TERCET_TABLE(3) table,
                               TERCET_OUT(Real) results) {
  TERCET_FOR_PACKS(team, k, 0, given.count) {
    const Pack a = load_read_only(given.left, k), b = load_pack(given.right, k);
    const Pack values[OPERATIONS] = {a * b + a,
                                     fma(a, b, a),
                                     fms(a, b, a),
                                     fnma(a, b, a),
                                     quotient(a, b),
                                     reciprocal(b),
                                     copysign(sqrt(fabs(a)), b),
                                     lesser(a, b),
                                     greater(a, b),
                                     choose(in_range(k, 3, 21), a, pack_indices(k)),
                                     splat(0.1) * a + table[2],
                                     inner(vector_of(a, b, a), vector_of(b, b, a))};
    TERCET_UNROLL
    for (int m = 0; m < OPERATIONS; ++m) store_pack(results, k + m * given.count, values[m]);
  }
}

// Finds the largest first value of `count` rows, and stores each value of the rows that `order`
// names in an array of its own.
TERCET_KERNEL gather_columns(Team team, int count, TERCET_IN(int) order, TERCET_IN(Real) rows,
                             TERCET_OUT(Real) columns, TERCET_PARTIALS(double) largest) {
  Pack most = splat(-INFINITY);
  TERCET_FOR_PACKS(team, k, 0, count) {
    Pack values[ROW_SIZE];
    gather_rows(rows, array_from(order, k), ROW_SIZE, ROW_SIZE, values);
    for (int v = 0; v < ROW_SIZE; ++v) store_pack(columns, v * count + k, values[v]);
    most = greater(most, values[0]);
  }
  store_team_max(team, most, largest, 0);
}

TERCET_KERNELS_END

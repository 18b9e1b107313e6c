// Kernels that use each part of the language, in either precision.
#pragma once

#include "common/device/language/records.h"
#include "common/device/language/vectors.h"

TERCET_KERNELS_BEGIN(tercet::testing)

typedef struct {
  int count;
  TERCET_IN(Real) left;
  TERCET_IN(Real) right;
} Operands;

enum { OPERATIONS = 10 };

// Stores `count` results of each operation in turn.
TERCET_KERNEL apply_operations(Team team, Operands given, TERCET_TABLE(3) table,
                               TERCET_OUT(Real) results) {
  TERCET_FOR_PACKS(team, k, 0, given.count) {
    const Pack a = load_read_only(given.left, k), b = load_pack(given.right, k);
    const Pack values[OPERATIONS] = {a * b + a,
                                     fma(a, b, a),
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

// Reverses the four values of each of `count` records, by way of Packs, and finds the largest first
// one.
TERCET_KERNEL reverse_records(Team team, int count, TERCET_INOUT(Real) records,
                              TERCET_PARTIALS(double) largest) {
  Pack most = splat(-INFINITY);
  TERCET_FOR_PACKS(team, k, 0, count) {
    Record rows[TERCET_PACK_WIDTH];
    for (int m = 0; m < TERCET_PACK_WIDTH; ++m) rows[m] = load_record(records, 4 * (k + m));
    const Records packs = packs_of(rows), reversed = {packs.d, packs.c, packs.b, packs.a};
    rows_of(reversed, rows);
    for (int m = 0; m < TERCET_PACK_WIDTH; ++m) store_record(records, 4 * (k + m), rows[m]);
    most = greater(most, packs.a);
  }
  store_team_max(team, most, largest, 0);
}

TERCET_KERNELS_END

// The solvers' arithmetic on totals, which is on the device so that the host need not wait for
// them.
#pragma once

#include "common/reduce/exact_sum.h"
#include "kernels/bdf/groups.h"
#include "kernels/bdf/solvers/cg_scalars.h"
#include "kernels/bdf/solvers/gram.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Totals a stage's terms, and advances the state with them.
TERCET_KERNEL cg_scalars(Team team, SumShape shape, CgGoal goal, int stage, TERCET_IN(double) terms,
                         TERCET_INOUT(Index) tally, TERCET_INOUT(CgState) state,
                         TERCET_OUT(int) halt) {
  if (!sum_exactly(team, shape, terms, tally) || team_lane(team) != 0) return;
  double sums[CG_MOST_SUMS];
  BDF_UNROLLED(k, CG_MOST_SUMS)
    sums[k] = k < shape.parts ? rounded_sum(team_index_scratch(team), k) : 0;
  const CgState next = cg_advanced(state[0], goal, stage, sums);
  state[0] = next;
  halt[0] = next.is_done;
}

// The best combination of a ring of earlier solutions x_j, which has `count` of them in its slots.
typedef struct {
  int count;
  int newest;
  int slots;
  double negligible;                // the share of a solution's energy that is only rounding
  TERCET_IN(double) products;       // the totals of ring_products()
  TERCET_INOUT(double) gram;        // [slots][slots] x_i . K x_j, which gains the newest's
  TERCET_INOUT(double) rows;        // [slots][slots + 2] of work space
  TERCET_OUT(double) coefficients;  // [slots]
} Ring;

TERCET_INLINE int slot_of_age(Ring ring, int age) {
  return (ring.newest - age + ring.count) % ring.count;
}

// For one team. It goes from the newest to the oldest, so that it is old ones that are left out.
TERCET_KERNEL ring_coefficients(Team team, Ring ring) {
  const int count = ring.count, pitch = count + 2;
  TERCET_FOR_EACH(team, j, 0, count) {
    ring.gram[j * ring.slots + ring.newest] = ring.products[count + j];
    ring.gram[ring.newest * ring.slots + j] = ring.products[count + j];
  }
  team_array_barrier(team);
  TERCET_FOR_EACH(team, r, 0, count) {
    const int own = slot_of_age(ring, r);
    for (int c = 0; c < count; ++c)
      ring.rows[r * pitch + c] = ring.gram[own * ring.slots + slot_of_age(ring, c)];
    ring.rows[r * pitch + count] = ring.products[own];
    ring.rows[r * pitch + count + 1] = ring.negligible * fabs(ring.gram[own * ring.slots + own]);
  }
  solve_gram(team, count, ring.rows);
  for (int r = 0; r < count && team_lane(team) == 0; ++r)
    ring.coefficients[slot_of_age(ring, r)] = ring.rows[r * pitch + count];
}

TERCET_KERNELS_END

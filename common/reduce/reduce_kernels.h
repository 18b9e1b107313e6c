// Reductions on the device. Their results do not depend on the order of the terms.
#pragma once

#include "common/reduce/exact_sum.h"

TERCET_KERNELS_BEGIN(tercet)

// Each team's largest sign * value. A NaN counts as larger than everything.
TERCET_KERNEL reduce_max(Team team, Index count, double sign, TERCET_IN(Real) values,
                         TERCET_PARTIALS(double) maxima) {
  double largest = -INFINITY;
  TERCET_FOR_SHARE(team, k, count) {
    const double value = sign * values[k];
    if (!(value <= largest)) largest = value > largest ? value : INFINITY;
  }
  store_team_max(team, splat(largest), maxima, 0);
}

// The exact sum of each part: as limbs that ranks can add, or rounded, whichever array is given.
TERCET_KERNEL reduce_sum(Team team, SumShape shape, TERCET_IN(Real) values,
                         TERCET_INOUT(Index) tally, TERCET_PARTIALS(Index) limbs,
                         Index first_result, TERCET_PARTIALS(double) results) {
  const IndexScratch sums = team_index_scratch(team);
  if (!sum_exactly(team, shape, values, tally)) return;
  if (is_given(limbs)) {
    TERCET_FOR_EACH(team, entry, 0, shape.parts * SUM_ENTRIES) limbs[entry] = sums[entry];
  } else {
    TERCET_FOR_EACH(team, part, 0, shape.parts)
      results[first_result + part] = rounded_sum(sums, part);
  }
}

TERCET_KERNELS_END

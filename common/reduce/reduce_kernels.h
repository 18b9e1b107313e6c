// Reductions on the device. Their results do not depend on the order of the terms.
#pragma once

#include "common/device/language/kernel.h"
#include "common/reduce/limbs.h"

TERCET_KERNELS_BEGIN(tercet)

// Each team's largest sign * value. A NaN counts as larger than everything.
TERCET_KERNEL reduce_max(Team team, Index count, double sign, TERCET_IN(double) values,
                         TERCET_PARTIALS(double) maxima) {
  double largest = -INFINITY;
  TERCET_FOR_SHARE(team, k, count) {
    const double value = sign * values[k];
    if (!(value <= largest)) largest = value > largest ? value : INFINITY;
  }
  store_team_max(team, splat(largest), maxima, 0);
}

// Adds a double exactly to the sum whose entry k is sum[first + k stride].
TERCET_INLINE void add_exactly(IndexScratch sum, int first, int stride, double value) {
  const Index bits = bits_of(value);
  const Index limb_mask = 0xffffffffL;
  const Index hidden_bit = 1L << 52;
  const Index fraction = bits & (hidden_bit - 1);
  const int exponent = (int)((bits >> 52) & 0x7ff);
  if (exponent == 0x7ff) {
    const int infinity = bits < 0 ? MINUS_INFINITIES : PLUS_INFINITIES;
    sum[first + (fraction != 0 ? NOT_NUMBERS : infinity) * stride] += 1;
    return;
  }
  // |value| = mantissa 2^position, in units of the smallest double
  const Index mantissa = exponent == 0 ? fraction : fraction | hidden_bit;
  const int position = larger(exponent - 1, 0);
  const int shift = position % LIMB_BITS;
  const int lowest = first + position / LIMB_BITS * stride;
  const Index sign = bits < 0 ? -1 : 1;
  const Index upper = mantissa >> (LIMB_BITS - shift);
  sum[lowest] += sign * ((mantissa & (limb_mask >> shift)) << shift);
  sum[lowest + stride] += sign * (upper & limb_mask);
  sum[lowest + 2 * stride] += sign * (upper >> LIMB_BITS);
}

// Each team's exact sum of its share of values[first, first + count). Scratch holds one sum per
// lane.
TERCET_KERNEL reduce_sum(Team team, Index first, Index count, TERCET_IN(double) values,
                         TERCET_PARTIALS(Index) team_sums) {
  const IndexScratch sums = team_index_scratch(team);
  const int lanes = team_size(team);
  for (int entry = 0; entry < SUM_ENTRIES; ++entry) sums[entry * lanes + team_lane(team)] = 0;
  TERCET_FOR_SHARE(team, k, count) {
    add_exactly(sums, team_lane(team), lanes, values[first + k]);
  }
  team_barrier(team);
  TERCET_FOR_EACH(team, entry, 0, SUM_ENTRIES) {
    Index total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += sums[entry * lanes + lane];
    team_sums[team_index(team) * SUM_ENTRIES + entry] = total;
  }
}

// One team adds the teams' sums into sum number `slot` of `totals`, carrying once on the way.
TERCET_KERNEL reduce_sum_teams(Team team, Index teams, Index slot, TERCET_IN(Index) team_sums,
                               TERCET_PARTIALS(Index) totals) {
  TERCET_FOR_EACH(team, entry, 0, SUM_ENTRIES) {
    const bool gives_carry = entry < VALUE_LIMBS - 1;
    const bool takes_carry = entry > 0 && entry < VALUE_LIMBS;
    Index total = 0;
    for (Index k = entry; k < teams * SUM_ENTRIES; k += SUM_ENTRIES) {
      total += gives_carry ? team_sums[k] & 0xffffffffL : team_sums[k];
      if (takes_carry) total += team_sums[k - 1] >> LIMB_BITS;
    }
    totals[slot * SUM_ENTRIES + entry] = total;
  }
}

TERCET_KERNELS_END

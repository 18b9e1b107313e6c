// Exact sums within one launch, for any kernel that wants to go on with the results.
// Reducer::launch_for_sums() gives its teams and arguments.
#pragma once

#include "common/device/language/kernel.h"
#include "common/reduce/limbs.h"

TERCET_KERNELS_BEGIN(tercet)

#define TERCET_LIMB_MASK 0xffffffffL

// Values that a lane loads before it adds any, so that a GPU waits for them together.
enum { SUM_LOADS = TERCET_PACK_WIDTH == 1 ? 5 : 1 };
enum { SUM_LANES = TERCET_PACK_WIDTH == 1 ? GPU_SUM_LANES : 1 };

// Adds a double exactly to the sum whose entry k is sum[first + k stride].
TERCET_INLINE void add_exactly(IndexScratch sum, int first, int stride, double value) {
  const Index bits = bits_of(value);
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
  sum[lowest] += sign * ((mantissa & (TERCET_LIMB_MASK >> shift)) << shift);
  sum[lowest + stride] += sign * (upper & TERCET_LIMB_MASK);
  sum[lowest + 2 * stride] += sign * (upper >> LIMB_BITS);
}

// Adds values[first, end) to the sum that begins at tally[entries]. Each lane has a sum of its own
// in scratch, at an odd pitch so that lanes can read across them from different banks.
TERCET_INLINE void tally_values(Team team, TERCET_IN(Real) values, Index first, Index end,
                                TERCET_INOUT(Index) tally, int entries) {
  const IndexScratch sums = team_index_scratch(team);
  const int lanes = SUM_LANES, pitch = lanes | 1;
  for (int entry = 0; entry < SUM_ENTRIES; ++entry) sums[entry * pitch + team_lane(team)] = 0;
  for (Index k = first + team_lane(team); k < end; k += SUM_LOADS * lanes) {
    double terms[SUM_LOADS];
    TERCET_UNROLL
    for (int m = 0; m < SUM_LOADS; ++m) terms[m] = k + m * lanes < end ? values[k + m * lanes] : 0;
    TERCET_UNROLL
    for (int m = 0; m < SUM_LOADS; ++m) {
      if (terms[m] != 0) add_exactly(sums, team_lane(team), pitch, terms[m]);
    }
  }
  team_barrier(team);
  TERCET_FOR_EACH(team, entry, 0, SUM_ENTRIES) {
    Index total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += sums[entry * pitch + lane];
    const Index carry = entry < VALUE_LIMBS - 1 ? total >> LIMB_BITS : 0;
    const Index rest = total - carry * (TERCET_LIMB_MASK + 1);
    // OpenCL 1.2 has no fence for a whole device. Storing what the additions return makes the
    // barrier wait for them.
    if (rest != 0) sums[entry * pitch] = add_atomically(tally, entries + entry, rest);
    if (carry != 0) sums[entry * pitch] ^= add_atomically(tally, entries + entry + 1, carry);
  }
  device_fence();
  team_array_barrier(team);
}

// Sums each part of the values. Returns true in the team that finishes last, whose scratch then
// holds the sums one after another. The tally's first element counts the finished teams, and all of
// it is left at zero. Every lane must call it.
TERCET_INLINE bool sum_exactly(Team team, SumShape shape, TERCET_IN(Real) values,
                               TERCET_INOUT(Index) tally) {
  const IndexScratch scratch = team_index_scratch(team);
  for (int job = (int)team_index(team); job < shape.parts * shape.shares;
       job += (int)team_count(team)) {
    const int part = job / shape.shares;
    const Index start = part * shape.count, first = job % shape.shares * shape.share_size;
    const Index end =
        first + shape.share_size < shape.count ? first + shape.share_size : shape.count;
    tally_values(team, values, start + first, start + end, tally, 1 + part * SUM_ENTRIES);
  }
  const int entries = shape.parts * SUM_ENTRIES;
  if (team_lane(team) == 0) scratch[entries] = add_atomically(tally, 0, 1);
  team_array_barrier(team);
  const bool is_last = scratch[entries] == team_count(team) - 1;
  if (is_last) {
    device_fence();
    if (team_lane(team) == 0) clear_atomically(tally, 0);
    for (int k = team_lane(team); k < entries; k += SUM_LOADS * SUM_LANES) {
      Index limbs[SUM_LOADS];
      TERCET_UNROLL
      for (int m = 0; m < SUM_LOADS; ++m) {
        const int entry = k + m * SUM_LANES;
        limbs[m] = entry < entries ? clear_atomically(tally, 1 + entry) : 0;
      }
      TERCET_UNROLL
      for (int m = 0; m < SUM_LOADS; ++m) {
        if (k + m * SUM_LANES < entries) scratch[k + m * SUM_LANES] = limbs[m];
      }
    }
  }
  team_barrier(team);
  return is_last;
}

// Leaves the limbs from `low` to before `top` in [0, 2^32). Limb `top` keeps the sign.
TERCET_INLINE void carry_limbs(IndexScratch sums, int low, int top) {
  for (int k = low; k < top; ++k) {
    sums[k + 1] += sums[k] >> LIMB_BITS;
    sums[k] &= TERCET_LIMB_MASK;
  }
}

// The double nearest to sum number `part`, whose limbs are overwritten.
TERCET_INLINE double rounded_sum(IndexScratch sums, int part) {
  const int first = part * SUM_ENTRIES;
  const bool has_plus = sums[first + PLUS_INFINITIES] > 0;
  const bool has_minus = sums[first + MINUS_INFINITIES] > 0;
  if (sums[first + NOT_NUMBERS] > 0 || (has_plus && has_minus)) return NAN;
  if (has_plus || has_minus) return has_plus ? INFINITY : -INFINITY;

  int low = first + VALUE_LIMBS - 1, top = first + 2;
  TERCET_UNROLL
  for (int k = 0; k < VALUE_LIMBS - 1; ++k) {
    const bool is_used = sums[first + k] != 0;
    low = is_used ? smaller(low, first + k) : low;
    top = is_used ? larger(top, first + k + 1) : top;
  }
  carry_limbs(sums, low, top);
  const double sign = sums[top] < 0 ? -1 : 1;
  if (sign < 0) {
    for (int k = low; k <= top; ++k) sums[k] = -sums[k];
    carry_limbs(sums, low, top);
  }
  while (top > first + 2 && sums[top] == 0) --top;

  // Three limbs hold at least 65 leading bits. As two exact doubles, with half a unit to show that
  // anything follows, they are rounded by one addition. Scaling that is exact, subnormal or not.
  double beyond = 0;
  for (int k = low; k < top - 2; ++k) beyond = sums[k] != 0 ? 0.5 : beyond;
  const double upper = (double)(sums[top] << 16 | sums[top - 1] >> 16) * 0x1p48;
  const double lower = (double)((sums[top - 1] & 0xffff) << LIMB_BITS | sums[top - 2]) + beyond;
  return sign * ldexp(upper + lower, (top - 2 - first) * LIMB_BITS - 1074);
}

TERCET_KERNELS_END

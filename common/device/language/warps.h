// Warps: the sets of TERCET_WARP_WIDTH lanes in a team that can read each other's registers.
//
//   warp_index(team), warp_lane(team)   which of the team's warps a lane is in, and where in it
//   shuffle_from(value, lane)           the value in that lane of the warp
//   shuffle_by(value, offset)           the value `offset` lanes on; arbitrary past the warp's ends
//
// A team must be whole warps, and all lanes of a warp must shuffle together. Such kernels are for
// devices whose shape has a shuffle_width. Elsewhere a warp is one lane, so that they compile.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

#if defined(TERCET_ON_GPU)

TERCET_INLINE int warp_index(Team team) { return team_lane(team) / TERCET_WARP_WIDTH; }
TERCET_INLINE int warp_lane(Team team) { return team_lane(team) % TERCET_WARP_WIDTH; }
TERCET_INLINE Pack shuffle_from(Pack value, int lane) { return intrinsics::shuffle(value, lane); }
TERCET_INLINE Pack shuffle_by(Pack value, int offset) {
  return offset > 0 ? intrinsics::shuffle_down(value, offset)
                    : intrinsics::shuffle_up(value, -offset);
}

#elif defined(TERCET_WARP_WIDTH)  // the opencl backend defines it, and a warp is a sub-group

#ifdef cl_intel_required_subgroup_size  // such a compiler would otherwise choose the width
#undef TERCET_KERNEL
#define TERCET_KERNEL __kernel __attribute__((intel_reqd_sub_group_size(TERCET_WARP_WIDTH))) void
#endif

#if defined(TERCET_AMD_PERMUTE) || defined(TERCET_NVIDIA_SHUFFLE)
#define warp_index(team) ((int)get_local_id(0) / TERCET_WARP_WIDTH)
#define warp_lane(team) ((int)get_local_id(0) % TERCET_WARP_WIDTH)

// Both instructions move 32 bits. AMD's names a lane by the byte address of its word.
TERCET_INLINE int shuffle_word(int word, int lane) {
#ifdef TERCET_AMD_PERMUTE
  return __builtin_amdgcn_ds_bpermute(4 * lane, word);
#else
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
#endif
}

TERCET_INLINE Pack shuffle_from(Pack value, int lane) {
#ifdef TERCET_SINGLE
  return as_float(shuffle_word(as_int(value), lane));
#else
  const int2 words = as_int2(value);
  return as_double((int2)(shuffle_word(words.x, lane), shuffle_word(words.y, lane)));
#endif
}
#else
#define warp_index(team) ((int)get_sub_group_id())
#define warp_lane(team) ((int)get_sub_group_local_id())

#ifdef cl_intel_subgroups
#define shuffle_from(value, lane) intel_sub_group_shuffle(value, (uint)(lane))
#else
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define shuffle_from(value, lane) sub_group_shuffle(value, (uint)(lane))
#endif
#endif

#define shuffle_by(value, offset) \
  shuffle_from(value, (warp_lane(team) + (offset)) & (TERCET_WARP_WIDTH - 1))

#else

#define TERCET_WARP_WIDTH 1
#define warp_index(team) team_lane(team)
#define warp_lane(team) (team_lane(team) % TERCET_WARP_WIDTH)
#define shuffle_from(value, lane) ((void)(lane), (value))
#define shuffle_by(value, offset) shuffle_from(value, offset)

#endif

TERCET_KERNELS_END

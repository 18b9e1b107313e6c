// What every kernel file includes: the prelude, and the loops and team operations built on it.
//
// Kernels are compiled for two shapes of team. In the CPU's shape a team is one lane, whose Pack is
// a SIMD register (TERCET_PACK_WIDTH > 1). In the GPU's shape it is many lanes, each with a Pack of
// one Real (TERCET_PACK_WIDTH == 1). Comments call these "one lane" and "many lanes".
#pragma once

#include "common/device/language/prelude.h"

// Follows a kernel, and declares its floating-point operations for each of a launch's
// Teams::points. `count` may use the bool `many_lanes`. A fused multiply-add counts as two.
#if defined(__OPENCL_VERSION__) || defined(TERCET_ON_GPU)
#define TERCET_FLOPS(kernel, count)
#else
#define TERCET_FLOPS(kernel, count)                                                    \
  [[maybe_unused]] constexpr double kernel##_flops([[maybe_unused]] bool many_lanes) { \
    return (count);                                                                    \
  }
#endif

// load_pack() from an array that the launch does not write, through a GPU's read-only cache. nvcc
// loads an IN array so by itself, unless the kernel also gives it to fetch_ahead().
#ifndef TERCET_ON_GPU
#define load_read_only(array, index) load_pack(array, index)
#endif

// store_pack() past the caches, which saves reading the line first. The Pack must be aligned, and a
// kernel that streams must end with finish_streams().
#if defined(TERCET_X86)
#define stream_pack(array, index, value) \
  TERCET_X86(stream)(address_of(array, index, TERCET_PACK_WIDTH), value)
#define finish_streams() _mm_sfence()
#elif defined(__OPENCL_VERSION__) && defined(__x86_64__) && TERCET_PACK_WIDTH > 1
#define stream_pack(array, index, value) \
  __builtin_nontemporal_store(value, (__global Pack*)((array) + (index)))
#define finish_streams() __builtin_ia32_sfence()
#else
#define stream_pack(array, index, value) store_pack(array, index, value)
#define finish_streams()
#endif

// The team's lanes share out first <= i < end, one point at a time.
#define TERCET_FOR_EACH(team, i, first, end) \
  for (int i = (first) + team_lane(team); (i) < (end); (i) += team_size(team))

// The same, one Pack at a time. Packs start at multiples of their width, so the first and last
// may reach up to TERCET_PACK_WIDTH - 1 points outside the range: pad the arrays, and mask
// reductions with in_range().
#define TERCET_FOR_PACKS(team, i, first, end)                                 \
  for (int i = ((first) & -TERCET_PACK_WIDTH) + team_lane(team); (i) < (end); \
       (i) += team_size(team) * TERCET_PACK_WIDTH)

// All teams share out 0 <= k < count equally (see teams_sharing()). Teams of many lanes take turns,
// so that they stream through memory together. One lane takes a contiguous piece.
#if TERCET_PACK_WIDTH == 1
#define TERCET_FOR_SHARE(team, k, count)                                              \
  for (Index k = team_index(team) * team_size(team) + team_lane(team); (k) < (count); \
       (k) += team_count(team) * team_size(team))
#else
#define TERCET_FOR_SHARE(team, k, count)                                    \
  for (Index k = (count) * team_index(team) / team_count(team),             \
             k##_end = (count) * (team_index(team) + 1) / team_count(team); \
       (k) < k##_end; ++(k))
#endif

// The lanes share out a box. If it is narrower than the team, they take several rows at once.
#define TERCET_FOR_BOX_ROWS(team, box, j) \
  for (int j = first_box_row(team, box); (j) < (box).j1; (j) += rows_at_once(team, box))

#define TERCET_FOR_BOX(team, box, i, j) \
  TERCET_FOR_BOX_ROWS(team, box, j)     \
  for (int i = (box).i0 + lane_in_row(team, box); (i) < (box).i1; (i) += team_size(team))

#define TERCET_FOR_BOX_PACKS(team, box, i, j)                                            \
  TERCET_FOR_BOX_ROWS(team, box, j)                                                      \
  for (int i = ((box).i0 & -TERCET_PACK_WIDTH) + lane_in_row(team, box); (i) < (box).i1; \
       (i) += team_size(team) * TERCET_PACK_WIDTH)

TERCET_KERNELS_BEGIN(tercet)

TERCET_INLINE int smaller(int a, int b) { return a < b ? a : b; }
TERCET_INLINE int larger(int a, int b) { return a > b ? a : b; }

// 1/x and a/b, for numbers and results whose sizes lie between 1e-290 and 1e290, or in floats 2e-38
// and 8e37; a may also be 0. Within that range they have the bits of `/`, and on CUDA they are
// quicker.
#ifdef TERCET_REFINES_QUOTIENTS
using intrinsics::quotient;
using intrinsics::reciprocal;
#else
TERCET_INLINE Pack reciprocal(Pack x) { return splat(1) / x; }
TERCET_INLINE Pack quotient(Pack a, Pack b) { return a / b; }
#endif

// a b - c and c - a b, each rounded once. GCC would spend an instruction on a negation that is used
// twice.
#if defined(TERCET_X86) && defined(__FMA__)
TERCET_INLINE Pack fms(Pack a, Pack b, Pack c) { return TERCET_X86(fmsub)(a, b, c); }
TERCET_INLINE Pack fnma(Pack a, Pack b, Pack c) { return TERCET_X86(fnmadd)(a, b, c); }
#else
TERCET_INLINE Pack fms(Pack a, Pack b, Pack c) { return fma(a, b, -c); }
TERCET_INLINE Pack fnma(Pack a, Pack b, Pack c) { return fma(-a, b, c); }
#endif

// Two hints for x86's few registers, which change no result. held() keeps a value in a register, so
// that it is loaded once. No load or store moves across keep_order().
#if defined(__AVX__) && TERCET_PACK_WIDTH > 1 && !defined(__OPENCL_VERSION__)
TERCET_INLINE Pack held(Pack value) {
  __asm__("" : "+v"(value));
  return value;
}
TERCET_INLINE void keep_order() { __asm__ volatile("" ::: "memory"); }
#else
TERCET_INLINE Pack held(Pack value) { return value; }
#define keep_order()
#endif

// A kernel that the host may queue before it knows whether there is work for it takes a `halt`
// flag, which an earlier kernel may have set, and returns at once if so. An empty flag is never
// set.
TERCET_INLINE bool is_halted(TERCET_IN(int) halt) { return is_given(halt) && halt[0] != 0; }

TERCET_INLINE int lanes_per_row(Team team, Box box) {
  return larger(smaller(box.i1 - box.i0, team_size(team)), 1);
}
TERCET_INLINE int rows_at_once(Team team, Box box) {
  return team_size(team) / lanes_per_row(team, box);
}
TERCET_INLINE int lane_in_row(Team team, Box box) {
  return team_lane(team) % lanes_per_row(team, box);
}
TERCET_INLINE int first_box_row(Team team, Box box) {
  const int row = team_lane(team) / lanes_per_row(team, box);
  return row < rows_at_once(team, box) ? box.j0 + row : box.j1;
}

// Whether this lane is the one that visits `point` in a loop that begins at `first`.
TERCET_INLINE bool lane_visits(Team team, int point, int first) {
  return (point - first) % team_size(team) == team_lane(team);
}

// Which elements of the Pack at i lie in [first, end).
TERCET_INLINE Mask in_range(int i, int first, int end) {
  const Pack indices = pack_indices(i);
  return (indices >= splat(first)) & (indices < splat(end));
}

// Stores the largest element of all lanes' Packs in maxima[first_slot + team_index()]. Every lane
// must call it, with no NaN. It overwrites the first team_size() values of scratch.
TERCET_INLINE void store_team_max(Team team, Pack values, TERCET_PARTIALS(double) maxima,
                                  Index first_slot) {
  const Scratch scratch = team_scratch(team);
  const int lane = team_lane(team);
  Real largest = pack_element(values, 0);
  for (int k = 1; k < TERCET_PACK_WIDTH; ++k) {
    if (pack_element(values, k) > largest) largest = pack_element(values, k);
  }
  scratch[lane] = largest;
  for (int active = team_size(team); active > 1; active = (active + 1) / 2) {
    const int partner = lane + (active + 1) / 2;
    team_barrier(team);
    if (partner < active && scratch[partner] > scratch[lane]) scratch[lane] = scratch[partner];
  }
  if (lane == 0) maxima[first_slot + team_index(team)] = scratch[0];
}

TERCET_KERNELS_END

// Kernel prelude for the opencl backend. A team is a work-group. The host defines
// TERCET_PACK_WIDTH: 1 for many work-items (the GPU shape), or a vector width for a single
// work-item (the CPU shape).
#pragma once

#include "common/device/language/precision.h"

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define TERCET_KERNEL __kernel void
#define TERCET_ENTRY TERCET_KERNEL
#define TERCET_ENTRY_AT(lanes) TERCET_KERNEL
#define TERCET_ENTRY_TABLE(size) TableView
#define TERCET_KERNEL_AT(lanes) TERCET_KERNEL
#define TERCET_INLINE static inline __attribute__((always_inline))
#define TERCET_OUTLINE static
#if TERCET_PACK_WIDTH == 1
#define TERCET_UNROLL _Pragma("unroll")
#define TERCET_ACROSS_ARRAYS
#else  // given a plain "unroll", Clang unrolls in part before inlining has told it the count
#define TERCET_UNROLL _Pragma("clang loop unroll(full)")
#define TERCET_ACROSS_ARRAYS _Pragma("unroll 8")
#endif
#define TERCET_ROLLED _Pragma("unroll 1")
// For a loop that sums: Intel's compiler for CPUs would otherwise reorder it.
#define TERCET_IN_ORDER _Pragma("clang loop vectorize(disable)")
#define TERCET_KERNELS_BEGIN(space)
#define TERCET_KERNELS_END
#define TERCET_CONSTANT __constant
// Oclgrind, which compiles to SPIR, cannot run an inlined function with a restrict parameter.
#if TERCET_PACK_WIDTH == 1 && !defined(__SPIR__)
#define TERCET_IN(type) __global const type* restrict
#else
#define TERCET_IN(type) __global const type*
#endif
#define TERCET_OUT(type) __global type*
#define TERCET_INOUT(type) __global type*
#define TERCET_PARTIALS(type) __global type*
#define TERCET_TABLE(size) TableView

typedef __constant Real* TableView;
typedef __local double* Team;
typedef __local Real* Scratch;
typedef __local Index* IndexScratch;

#define check_bounds(index, first, end)
#define array_from(array, first) ((array) + (first))
#define is_given(array) ((array) != 0)
#define add_atomically(array, index, amount) atom_add((array) + (index), (Index)(amount))
#define clear_atomically(array, index) atom_xchg((array) + (index), (Index)0)
#ifdef __NV_CL_C_VERSION  // NVIDIA's mem_fence() orders memory only within a work-group
#define device_fence() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
#define team_index(team) ((Index)get_group_id(0))
#define team_count(team) ((Index)get_num_groups(0))
#define team_scratch(team) ((Scratch)(team))
#define team_index_scratch(team) ((IndexScratch)(team))
#define bits_of(value) as_long(value)

#if TERCET_PACK_WIDTH == 1

#define team_size(team) ((int)get_local_size(0))
#define team_lane(team) ((int)get_local_id(0))
#define team_barrier(team) barrier(CLK_LOCAL_MEM_FENCE)
#define team_array_barrier(team) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef Real Pack;
typedef int Mask;

#define load_pack(view, index) ((view)[index])
#define store_pack(view, index, value) ((view)[index] = (value))
#define pack_indices(first) ((Real)(first))
#define pack_element(pack, k) (pack)
#define fetch_ahead(view, index) prefetch((__global const char*)((view) + (index)), 1)
#define fetch_for_store(view, index)

#else

#define team_size(team) 1
#define team_lane(team) 0
#define team_barrier(team)
#define team_array_barrier(team)

#define TERCET_JOIN(name, width) name##width
#define TERCET_EXPAND_JOIN(name, width) TERCET_JOIN(name, width)
#define TERCET_WIDE(name) TERCET_EXPAND_JOIN(name, TERCET_PACK_WIDTH)

typedef TERCET_WIDE(TERCET_BY_PRECISION(double, float)) Pack;
typedef TERCET_WIDE(TERCET_BY_PRECISION(long, int)) Mask;

__constant Real pack_offsets[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

#define load_pack(view, index) load_whole((view) + (index))
#define store_pack(view, index, value) store_whole((view) + (index), value)

// Loads a Pack with one instruction. PoCL's vload reads floats in pieces.
#define TERCET_LOAD_WHOLE(space)                                                        \
  TERCET_INLINE __attribute__((overloadable)) Pack load_whole(space const Real* from) { \
    typedef Pack __attribute__((aligned(sizeof(Real)))) Unaligned;                      \
    return *(space const Unaligned*)from;                                               \
  }
TERCET_LOAD_WHOLE(__constant)
TERCET_LOAD_WHOLE(__global)
TERCET_LOAD_WHOLE(__local)
TERCET_LOAD_WHOLE(__private)

// Stores a Pack with one instruction. PoCL's vstore writes it in pieces, and a later load of the
// whole Pack then stalls until all of them have reached the cache.
#define TERCET_STORE_WHOLE(space, pack)                                                      \
  TERCET_INLINE __attribute__((overloadable)) void store_whole(space Real* to, pack value) { \
    typedef pack __attribute__((aligned(sizeof(Real)))) Unaligned;                           \
    *(space Unaligned*)to = value;                                                           \
  }
TERCET_STORE_WHOLE(__global, Pack)
TERCET_STORE_WHOLE(__local, Pack)
TERCET_STORE_WHOLE(__private, Pack)
#define pack_indices(first) (load_pack(pack_offsets, 0) + (Real)(first))

TERCET_INLINE Real pack_element(Pack pack, int k) {
  Real elements[TERCET_PACK_WIDTH];
  store_pack(elements, 0, pack);
  return elements[k];
}

#ifdef __x86_64__  // PoCL's prefetch() does nothing
#define fetch_ahead(view, index) __builtin_prefetch((const void*)(size_t)((view) + (index)), 0, 2)
#define fetch_near(view, index) __builtin_prefetch((const void*)(size_t)((view) + (index)), 0, 3)
#else
#define fetch_ahead(view, index) prefetch((__global const char*)((view) + (index)), 1)
#endif
#define fetch_for_store(view, index) fetch_ahead(view, index)

#endif

#ifndef fetch_near
#define fetch_near fetch_ahead
#endif

#define pack_of(elements) load_pack(elements, 0)

TERCET_INLINE Pack splat(double value) { return (Pack)((Real)value); }
TERCET_INLINE Pack choose(Mask mask, Pack yes, Pack no) { return mask ? yes : no; }
TERCET_INLINE Pack lesser(Pack a, Pack b) { return a < b ? a : b; }
TERCET_INLINE Pack greater(Pack a, Pack b) { return a > b ? a : b; }

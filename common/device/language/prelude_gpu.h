// Kernel prelude for cuda and hip. A team is a thread block, and a Pack is one Real.
#pragma once

#include "common/device/language/gpu_team.h"
#include "common/device/language/views.h"

// A kernel is a function, which a generated entry calls. That of TERCET_KERNEL_AT(lanes) tells the
// compiler that so many lanes must fit in one multiprocessor, which caps each lane's registers.
#ifndef TERCET_ENTRY_AT  // the raja backend has its own
#define TERCET_ENTRY_AT(lanes) __global__ void __launch_bounds__(lanes, 1)
#endif
#define TERCET_ENTRY TERCET_ENTRY_AT(gpu_max_team_size)
#define TERCET_ENTRY_TABLE(size) const TableValues<size>
#define TERCET_KERNEL TERCET_INLINE void
#define TERCET_KERNEL_AT(lanes) TERCET_KERNEL
#define TERCET_TABLE(size) TableView
#define TERCET_OUTLINE TERCET_INLINE  // a call would hide which memory its arrays are in
#define TERCET_ROLLED _Pragma("unroll 1")
#define TERCET_ACROSS_ARRAYS
#define TERCET_IN_ORDER
#define TERCET_PACK_WIDTH 1

namespace tercet {

using Team = GpuTeam;

extern __shared__ double dynamic_shared_memory[];

TERCET_INLINE Index team_index(Team /*team*/) { return blockIdx.x; }
TERCET_INLINE Index team_count(Team /*team*/) { return gridDim.x; }
TERCET_INLINE int team_size(Team /*team*/) { return static_cast<int>(blockDim.x); }
TERCET_INLINE int team_lane(Team /*team*/) { return static_cast<int>(threadIdx.x); }
TERCET_INLINE void team_barrier(Team /*team*/) { intrinsics::barrier(); }
TERCET_INLINE void team_array_barrier(Team /*team*/) { intrinsics::barrier(); }
TERCET_INLINE Scratch team_scratch(Team team) {
  return {reinterpret_cast<Real*>(dynamic_shared_memory),
          team.scratch_size * TERCET_BY_PRECISION(1, 2)};
}
TERCET_INLINE IndexScratch team_index_scratch(Team team) {
  return {reinterpret_cast<Index*>(dynamic_shared_memory), team.scratch_size};
}

// Parameters lie in constant memory, from which an instruction takes an operand with no load.
using TableView = const Real*;

template <int Size>
struct alignas(8) TableValues {
  Real values[Size];
  TERCET_INLINE operator TableView() const { return values; }
};

TERCET_INLINE Index add_atomically(TERCET_INOUT(Index) array, Index index, Index amount) {
  using Word = unsigned long long;
  return static_cast<Index>(atomicAdd(reinterpret_cast<Word*>(&array[index]), Word(amount)));
}

TERCET_INLINE Index clear_atomically(TERCET_INOUT(Index) array, Index index) {
  return static_cast<Index>(atomicExch(reinterpret_cast<unsigned long long*>(&array[index]), 0));
}

TERCET_INLINE void device_fence() { intrinsics::fence(); }

using Pack = Real;
using Mask = bool;

TERCET_INLINE Pack splat(double value) { return static_cast<Real>(value); }
TERCET_INLINE Pack choose(Mask mask, Pack yes, Pack no) { return mask ? yes : no; }
TERCET_INLINE Index bits_of(double value) { return __double_as_longlong(value); }
TERCET_INLINE Pack pack_indices(int first) { return static_cast<Real>(first); }
TERCET_INLINE Real pack_element(Pack pack, int /*k*/) { return pack; }
TERCET_INLINE Pack pack_of(const Real* elements) { return *elements; }
TERCET_INLINE Pack lesser(Pack a, Pack b) { return a < b ? a : b; }
TERCET_INLINE Pack greater(Pack a, Pack b) { return a > b ? a : b; }

template <class Array>
TERCET_INLINE Pack load_pack(Array array, Index index) {
  return array[index];
}

template <class Array>
TERCET_INLINE Pack load_read_only(Array array, Index index) {
  return intrinsics::load_read_only(address_of(array, index));
}

template <class Array>
TERCET_INLINE void store_pack(Array array, Index index, Pack value) {
  array[index] = value;
}

template <class Array>
TERCET_INLINE void fetch_ahead(Array array, Index index) {
  intrinsics::prefetch(&array[index]);
}

#define fetch_near fetch_ahead

template <class Array>
TERCET_INLINE void fetch_for_store(Array /*array*/, Index /*index*/) {}

}  // namespace tercet

// Runs a launch: its blocks one after another, and each block's warps from barrier to barrier.
#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <type_traits>

#include "tests/cuda_executor/kernel.h"
#include "tests/cuda_executor/memory.h"

namespace tercet::executor {

struct Launch {
  Kernel* kernel;
  unsigned blocks;
  unsigned threads;
  std::size_t dynamic_shared_bytes;
  std::vector<std::byte> parameters;
};

void execute(const Launch& launch);

struct Block {
  const Launch& launch;
  unsigned index = 0;
  Region parameters;
  Region shared;
  std::vector<std::byte> local;  // of each thread in turn
  RaceFinder races;
};

struct Warp {
  Block& block;
  unsigned index;
  std::span<Row> rows;

  [[nodiscard]] const Row& operand(const Instruction& instruction, std::size_t k) const {
    return rows[instruction.rows[k]];
  }

  // Sets operand k in some lanes.
  [[gnu::noinline]] void set(const Instruction& instruction, std::size_t k, const Row& values,
                             Lanes lanes) const;

  // Stops, naming the kernel, block and thread.
  [[noreturn]] void fault(unsigned lane, std::string_view message) const;
};

Lanes lanes_where(const Row& predicate);

inline unsigned first_of(Lanes lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

template <class T>
T from_bits(std::uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<T>(static_cast<Word>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

// A signed value is extended, since ld and cvt may write to a wider register.
template <class T>
std::uint64_t to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

}  // namespace tercet::executor

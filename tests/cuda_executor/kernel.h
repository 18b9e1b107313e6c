// A kernel in the form that is executed: instructions that each act on all lanes of a warp.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/cuda_executor/ptx.h"
#include "tests/cuda_executor/races.h"

namespace tercet::executor {

constexpr unsigned warp_size = 32;

using Lanes = std::uint32_t;  // a bit for each

// A register or a constant, in every lane. The bits above a register's own width mean nothing.
struct alignas(64) Row : std::array<std::uint64_t, warp_size> {};

// The first rows of every warp. Blocks and grids have one dimension.
enum SpecialRow : std::uint32_t {
  thread_row,
  lane_row,
  block_size_row,
  block_row,
  grid_size_row,
  special_row_count
};

// A `collective` instruction waits for the lanes that its last operand names.
enum class Flow : std::uint8_t { onward, branch, barrier, collective, exit };

struct Warp;

struct Instruction {
  using Action = void (*)(Warp&, const Instruction&, Lanes);

  Action action = nullptr;
  std::uint64_t offset = 0;             // added to an address; for a branch, the target
  std::array<std::uint32_t, 6> rows{};  // the operands in PTX's order, with vectors spread out
  std::uint32_t guard = 0;
  std::uint8_t row_count = 0;
  std::uint8_t result_count = 0;
  bool is_guarded = false;
  bool is_guard_negated = false;
  bool is_shared = false;  // whether its address counts from the start of shared memory
  Use use = Use::read;
  Flow flow = Flow::onward;
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> constants;  // a row and its value
  std::uint32_t row_count = special_row_count;
  std::size_t local_bytes = 0;  // of each thread
};

// What the runtime needs to know of a kernel. Its code is made when it first runs.
struct Kernel {
  Kernel(const Module& owner, Token symbol);

  const Module& module;
  const Function& function;
  std::string name;  // as in the source, without namespaces
  std::vector<std::size_t> parameter_offsets;
  std::size_t parameter_bytes = 0;
  std::unordered_map<Token, std::size_t> shared_offsets;
  std::size_t static_shared_bytes = 0;
  std::size_t max_dynamic_shared_bytes = 0;
  Code code;
};

// Inlines all calls. Stops at an instruction that it does not know.
Code translate(const Kernel& kernel);

// Lets registers that are never live together share a row, which keeps a warp in the cache.
void share_rows(Code& code, const std::vector<bool>& holds_real);

// Each gives an instruction with its operands an action, or returns false if not the opcode's.
bool decode_arithmetic(std::string_view opcode, Instruction& instruction);
bool decode_access(std::string_view opcode, Instruction& instruction);
bool decode_cooperation(std::string_view opcode, Instruction& instruction);

}  // namespace tercet::executor

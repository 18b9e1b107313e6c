// A hash of a run's fields that depends on neither the partition nor the order of the values.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "common/base/communicator.h"
#include "common/base/types.h"

namespace tercet {

// The finaliser of SplitMix64, a bijection.
inline std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The sum, modulo 2^64, of a hash of each (field, global index, bits). -0 is read as +0.
class Checksum {
 public:
  // Exactly one rank must add each value.
  void add(int field, Index global_index, double value) {
    add_bits(static_cast<std::uint64_t>(field), global_index,
             std::bit_cast<std::uint64_t>(value + 0.0));
  }

  // Stored files depend on this formula.
  void add_bits(std::uint64_t key, Index index, std::uint64_t bits) {
    sum_ += mix_bits(mix_bits(static_cast<std::uint64_t>(index) ^ mix_bits(key + 1)) + bits);
  }

  Checksum& add_text(std::uint64_t key, std::string_view text) {
    for (Index index = 0; const char byte : text)
      add_bits(key, index++, static_cast<unsigned char>(byte));
    return *this;
  }

  [[nodiscard]] std::uint64_t on_this_rank() const { return sum_; }

  // Sixteen hexadecimal digits. The second is collective.
  [[nodiscard]] std::string of_this_rank() const;
  [[nodiscard]] std::string over_all_ranks(const Communicator& world) const;

 private:
  std::uint64_t sum_ = 0;
};

}  // namespace tercet

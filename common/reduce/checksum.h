// A hash of a run's fields that depends on neither the partition nor the order of the values.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "common/base/communicator.h"
#include "common/device/language/types.h"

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
    const std::uint64_t place = mix_bits(static_cast<std::uint64_t>(global_index) ^
                                         mix_bits(static_cast<std::uint64_t>(field) + 1));
    sum_ += mix_bits(place + std::bit_cast<std::uint64_t>(value + 0.0));
  }

  // Sixteen hexadecimal digits. Collective.
  [[nodiscard]] std::string over_all_ranks(const Communicator& world) const;

 private:
  std::uint64_t sum_ = 0;
};

}  // namespace tercet

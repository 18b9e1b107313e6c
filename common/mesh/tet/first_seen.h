// Numbers keys in the order in which they are first seen.
#pragma once

#include <bit>
#include <vector>

#include "common/base/types.h"

namespace tercet {

// A hash table with open addressing. At several keys for each element of a mesh, std::unordered_map
// would be most of the set-up.
class FirstSeen {
 public:
  explicit FirstSeen(std::size_t most_keys) : slots_(std::bit_ceil(most_keys + 1), -1) {}

  int number_of(Index key) {
    constexpr std::size_t golden = 0x9e3779b97f4a7c15;
    for (std::size_t slot = static_cast<std::size_t>(key) * golden >> 32;; ++slot) {
      int& number = slots_[slot & (slots_.size() - 1)];
      if (number < 0) {
        number = static_cast<int>(keys.size());
        keys.push_back(key);
      }
      if (keys[static_cast<std::size_t>(number)] == key) return number;
    }
  }

  std::vector<Index> keys;  // by number

 private:
  std::vector<int> slots_;
};

}  // namespace tercet

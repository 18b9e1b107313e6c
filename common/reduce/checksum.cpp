#include "common/reduce/checksum.h"

#include <fmt/format.h>

namespace tercet {

std::string Checksum::of_this_rank() const { return fmt::format("{:016x}", sum_); }

std::string Checksum::over_all_ranks(const Communicator& world) const {
  return fmt::format("{:016x}", world.wrapping_sum(sum_));
}

}  // namespace tercet

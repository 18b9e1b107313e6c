// Values in the host memory of other ranks, for set-up and output.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/base/communicator.h"
#include "common/base/types.h"

namespace tercet {

// A plan for reading the same values again and again. Every call is collective.
class RemoteValues {
 public:
  struct Address {
    int rank;   // which may be this one
    Index key;  // below 2^53
  };

  // `place_of` says where this rank holds the value with a key.
  RemoteValues(const Communicator& world, std::span<const Address> wanted,
               const std::function<std::size_t(Index)>& place_of);

  // The wanted values, in the order of their addresses.
  [[nodiscard]] std::vector<double> fetch(std::span<const double> held);

 private:
  struct Link {
    int rank;
    std::vector<std::size_t> places;
    std::vector<double> values;
  };

  std::size_t wanted_count_;
  std::vector<Link> outgoing_, incoming_;
  Transfers transfers_;
};

}  // namespace tercet

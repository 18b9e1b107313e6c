#include "common/halo/redistribution.h"

#include <algorithm>

#include "common/device/launch.h"
#include "modules/gather.h"

namespace tercet {

void Moves::add(Place from, Place to) {
  if (from.rank == to.rank) {
    local_.emplace_back(static_cast<int>(from.address), static_cast<int>(to.address));
  } else if (from.rank == rank_) {
    links_[to.rank].send.push_back(from.address);
  } else {
    links_[from.rank].receive.push_back(to.address);
  }
}

// Sorted, so that the source is read as one stream.
std::vector<int> Redistribution::local_pairs_of(const Moves& moves) {
  std::vector<std::pair<int, int>> sorted = moves.local_;
  std::ranges::sort(sorted);
  std::vector<int> addresses;
  for (const auto& [from, to] : sorted) addresses.insert(addresses.end(), {from, to});
  return addresses;
}

Redistribution::Redistribution(Device& device, const Communicator& world, Precision precision,
                               const Moves& moves)
    : device_(device),
      local_(device, local_pairs_of(moves)),
      halo_(make_either<HaloExchangeOf>(precision, device, world, list_of(moves.links_), 1)) {}

void Redistribution::run(Reals& from, Reals& to, const Halt& halt) {
  const Index count = local_.size() / 2;
  const auto run_with = [&]<class T>(HaloExchangeOf<T>& halo) {
    halo.start({&from.as<T>(), 1});
    launch<move_values>(device_, teams_sharing(device_, count), count, halt, local_, from, to);
    halo.finish({&to.as<T>(), 1});
  };
  std::visit(run_with, halo_);
}

}  // namespace tercet

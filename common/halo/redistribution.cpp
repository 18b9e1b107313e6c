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

std::vector<HaloLink> Redistribution::links_of(const Moves& moves) {
  std::vector<HaloLink> links;
  for (const auto& [rank, link] : moves.links_) links.emplace_back(link).rank = rank;
  return links;
}

Redistribution::Redistribution(Device& device, const Communicator& world, const Moves& moves)
    : device_(device),
      local_(device, local_pairs_of(moves)),
      halo_(device, world, links_of(moves), 1) {}

void Redistribution::run(Buffer<double>& from, Buffer<double>& to, const Halt& halt) {
  const Index count = local_.size() / 2;
  halo_.start({&from, 1});
  launch<move_values>(device_, teams_sharing(device_, count), count, halt, local_, from, to);
  halo_.finish({&to, 1});
}

}  // namespace tercet

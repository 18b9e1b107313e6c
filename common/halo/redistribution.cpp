#include "common/halo/redistribution.h"

#include "common/device/launch.h"
#include "modules/gather.h"

namespace tercet {

void Moves::add(Place from, Place to) {
  if (from.rank == to.rank) {
    local_.push_back(static_cast<int>(from.address));
    local_.push_back(static_cast<int>(to.address));
  } else if (from.rank == rank_) {
    links_[to.rank].send.push_back(from.address);
  } else {
    links_[from.rank].receive.push_back(to.address);
  }
}

std::vector<HaloLink> Redistribution::links_of(const Moves& moves) {
  std::vector<HaloLink> links;
  for (const auto& [rank, link] : moves.links_) links.emplace_back(link).rank = rank;
  return links;
}

Redistribution::Redistribution(Device& device, const Communicator& world, const Moves& moves)
    : device_(device), local_(device, moves.local_), halo_(device, world, links_of(moves), 1) {}

void Redistribution::run(Buffer<double>& from, Buffer<double>& to) {
  const Index count = local_.size() / 2;
  halo_.start({&from, 1});
  launch<move_values>(device_, teams_sharing(device_, count), count, local_, from, to);
  halo_.finish({&to, 1});
}

}  // namespace tercet

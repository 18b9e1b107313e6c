#include "common/halo/gather_scatter.h"

#include <algorithm>

#include "common/device/launch.h"
#include "modules/gather.h"

namespace tercet {
namespace {

// Both sides of a link list its copies in the order of their keys.
struct Neighbour {
  std::map<Index, Index> sent;      // key -> address
  std::map<Index, Index> received;  // key -> place among all received values
};

void note_node(std::span<const NodeCopy> node, int rank, std::map<int, Neighbour>& neighbours) {
  for (const NodeCopy& theirs : node) {
    if (theirs.rank == rank) continue;
    Neighbour& neighbour = neighbours[theirs.rank];
    neighbour.received[theirs.key] = 0;
    for (const NodeCopy& mine : node) {
      if (mine.rank == rank) neighbour.sent[mine.key] = mine.address;
    }
  }
}

std::vector<Index> for_components(std::span<const Index> list, int components, Index stride) {
  std::vector<Index> all;
  for (int c = 0; c < components; ++c) {
    for (const Index element : list) all.push_back(element + c * stride);
  }
  return all;
}

}  // namespace

void SharedNodes::add(std::span<const NodeCopy> copies) {
  const auto count = static_cast<int>(copies.size());
  if (std::ranges::all_of(copies, [&](const NodeCopy& copy) { return copy.rank == rank_; })) {
    std::ranges::transform(copies, std::back_inserter(local_[count]), &NodeCopy::address);
  } else {
    std::ranges::copy(copies, std::back_inserter(spanning_[count]));
  }
}

GatherScatter::GatherScatter(Device& device, const Communicator& world, const SharedNodes& nodes,
                             Index stride)
    : device_(device), world_(world), stride_(stride) {
  for (const auto& [copies, addresses] : nodes.local_) {
    local_.push_back({copies, Buffer<int>(device, addresses)});
  }
  std::map<int, Neighbour> neighbours;
  for (const auto& [copies, list] : nodes.spanning_) {
    const auto size = static_cast<std::size_t>(copies);
    for (std::size_t k = 0; k < list.size(); k += size) {
      note_node({&list[k], size}, world.rank(), neighbours);
    }
  }
  for (auto& [rank, neighbour] : neighbours) {
    HaloLink& link = links_.emplace_back(HaloLink{.rank = rank});
    for (const auto& [key, address] : neighbour.sent) link.send.push_back(address);
    for (auto& [key, place] : neighbour.received) {
      place = received_count_++;
      link.receive.push_back(place);
    }
  }
  for (const auto& [copies, list] : nodes.spanning_) {
    std::vector<int> addresses;
    for (const NodeCopy& copy : list) {
      addresses.push_back(copy.rank == world.rank()
                              ? copy.address
                              : -1 - static_cast<int>(neighbours[copy.rank].received[copy.key]));
    }
    spanning_.push_back({copies, Buffer<int>(device, addresses)});
  }
}

GatherScatter::Exchange& GatherScatter::exchange_for(int components) {
  if (!exchanges_.contains(components)) {
    std::vector<HaloLink> links = links_;
    for (HaloLink& link : links) {
      link.send = for_components(link.send, components, stride_);
      link.receive = for_components(link.receive, components, received_count_);
    }
    exchanges_.emplace(
        components, Exchange{{device_, world_, links, 1}, {device_, components * received_count_}});
  }
  return exchanges_.at(components);
}

void GatherScatter::sum(Buffer<double>& field, int components) {
  const auto teams_for = [&](const Group& group) {
    Teams teams = teams_sharing(device_, group.addresses.size() / group.copies);
    teams.points = group.addresses.size() * components;
    return teams;
  };
  Exchange& exchange = exchange_for(components);
  exchange.halo.start({&field, 1});
  for (const Group& group : local_) {
    launch<gather_scatter>(device_, teams_for(group), group.addresses.size() / group.copies,
                           group.copies, components, stride_, group.addresses, field);
  }
  exchange.halo.finish({&exchange.received, 1});
  for (const Group& group : spanning_) {
    launch<gather_scatter_halo>(device_, teams_for(group), group.addresses.size() / group.copies,
                                group.copies, components, stride_, received_count_, group.addresses,
                                exchange.received, field);
  }
}

}  // namespace tercet

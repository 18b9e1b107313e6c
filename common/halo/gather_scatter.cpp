#include "common/halo/gather_scatter.h"

#include <algorithm>

#include "common/base/arithmetic.h"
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

// Runs are ordered by how far along their list they lie, so that those which touch the same
// elements are in cache together, and each thread gets the same part of every list.
template <class Real>
GatherScatter<Real>::Lists::Lists(Device& device,
                                  const std::map<int, std::vector<int>>& addresses_by_copies) {
  const DeviceShape& shape = device.shape();
  const Index lanes = device.team_size(kernel_id<gather_scatter, Real>());
  std::multimap<double, NodeRun> ordered;
  std::vector<int> all;
  for (const auto& [copies, list] : addresses_by_copies) {
    const Index nodes = std::ssize(list) / copies;
    const Index count = shape.many_lanes ? divide_up(nodes, lanes) : shape.units;
    const Index size = shape.many_lanes ? lanes : divide_up(nodes, count);
    for (Index k = 0; k < count; ++k) {
      const NodeRun run{std::ssize(all) + k * size * copies,
                        static_cast<int>(std::clamp<Index>(nodes - k * size, 0, size)), copies};
      ordered.emplace((static_cast<double>(k) + 0.5) / static_cast<double>(count), run);
    }
    all.insert(all.end(), list.begin(), list.end());
  }
  std::vector<NodeRun> in_order;
  in_order.reserve(ordered.size());
  for (const auto& [place, run] : ordered) in_order.push_back(run);
  runs = {device, in_order};
  addresses = {device, all};
}

template <class Real>
GatherScatter<Real>::GatherScatter(Device& device, const Communicator& world,
                                   const SharedNodes& nodes, Index stride)
    : device_(device), world_(world), stride_(stride), local_(device, nodes.local_) {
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
  std::map<int, std::vector<int>> spanning;
  for (const auto& [copies, list] : nodes.spanning_) {
    std::vector<int>& addresses = spanning[copies];
    for (const NodeCopy& copy : list) {
      addresses.push_back(copy.rank == world.rank()
                              ? copy.address
                              : -1 - static_cast<int>(neighbours[copy.rank].received[copy.key]));
    }
  }
  spanning_ = {device, spanning};
}

template <class Real>
auto GatherScatter<Real>::exchange_for(int components) -> Exchange& {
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

template <class Real>
void GatherScatter<Real>::sum(Buffer<Real>& field, int components, const Halt& halt) {
  Exchange& exchange = exchange_for(components);
  exchange.halo.start({&field, 1});
  launch<gather_scatter, Real>(device_, local_.teams(components), components, stride_, halt,
                               local_.runs, local_.addresses, field);
  exchange.halo.finish({&exchange.received, 1});
  launch<gather_scatter_halo, Real>(device_, spanning_.teams(components), components, stride_,
                                    received_count_, spanning_.runs, spanning_.addresses,
                                    exchange.received, field);
}

template class GatherScatter<double>;
template class GatherScatter<float>;

}  // namespace tercet

// Gather-scatter: each copy of a shared node is replaced by the sum of all its copies.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "common/halo/halo_exchange.h"
#include "common/halo/node_run.h"

namespace tercet {

struct NodeCopy {
  int rank = 0;
  Index key = 0;    // names the copy, and is the same on every rank
  int address = 0;  // in this rank's arrays, if it is this rank's
};

// The shared nodes of which this rank has a copy.
class SharedNodes {
 public:
  explicit SharedNodes(int rank) : rank_(rank) {}

  // Adds one node. Its copies will be summed in this order, on which all ranks must agree. Nodes
  // are visited in the order of these calls.
  void add(std::span<const NodeCopy> copies);

 private:
  template <class Real>
  friend class GatherScatter;

  int rank_;
  std::map<int, std::vector<int>> local_;          // addresses, by a node's number of copies
  std::map<int, std::vector<NodeCopy>> spanning_;  // the same for nodes that other ranks have too
};

template <class Real>
class GatherScatter {
 public:
  // A field's components lie `stride` apart.
  GatherScatter(Device& device, const Communicator& world, const SharedNodes& nodes, Index stride);

  // Sums the first `components` of a field. Collective. Ranks exchange unsummed copies, so the
  // partition does not change the bits.
  void sum(Buffer<Real>& field, int components, const Halt& halt = {});

 private:
  // Nodes as the kernels take them. An address of -1 - k stands for received value k.
  struct Lists {
    Lists() = default;
    Lists(Device& device, const std::map<int, std::vector<int>>& addresses_by_copies);

    [[nodiscard]] Teams teams(int components) const {
      return {.count = runs.size() * components, .points = addresses.size() * components};
    }

    Buffer<NodeRun> runs;
    Buffer<int> addresses;
  };

  struct Exchange {
    HaloExchangeOf<Real> halo;
    Buffer<Real> received;
  };

  Exchange& exchange_for(int components);

  Device& device_;
  const Communicator& world_;
  Index stride_;
  Lists local_, spanning_;
  std::vector<HaloLink> links_;  // for one component
  Index received_count_ = 0;
  std::map<int, Exchange> exchanges_;  // by the number of components
};

}  // namespace tercet

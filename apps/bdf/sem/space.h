// The fields of one degree on a rank's elements, on the device.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "apps/bdf/deck/mesh_config.h"
#include "apps/bdf/sem/nodes.h"
#include "common/base/arithmetic.h"
#include "common/device/reals.h"
#include "common/halo/gather_scatter.h"
#include "common/reduce/reducer.h"
#include "kernels/bdf/types.h"

namespace tercet::bdf {

// A value for every point of every element, in one or more components. See Layout.
using Field = Reals;

// An odd number of cache lines between components keeps them out of each other's cache sets.
inline Index padded_stride(Index points) {
  constexpr Index page = 512, offset = 9 * 8;
  return round_up(points, page) + offset;
}

// How one kind of element kernel is launched.
struct Plan {
  Teams teams;
  Layout layout;
};

class Space {
 public:
  // The nodes must outlive it. Collective, as are sum_copies(), evaluate(), the plans and the
  // totals.
  Space(Device& device, const Communicator& world, const Nodes& nodes, Precision precision,
        bool is_affine = false);

  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  [[nodiscard]] const Basis& basis() const { return nodes_.basis(); }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] int width() const { return width_; }  // elements in a group

  // A team for each group of elements. It moves `array_share` of each array that it is given.
  [[nodiscard]] Teams groups(double array_share = 1) const;

  // The same for a kernel that works on several components.
  [[nodiscard]] Teams groups_of(int components) const { return with_work(groups(), components); }

  // The same with Packs of scratch, and with lanes for this many items where a team has many.
  // Throws SharedError if the device has too little local memory.
  [[nodiscard]] Teams groups_with(Index packs, Index items) const;

  // For kernels that work through `planes` planes, and need packs_for(slab) of scratch.
  [[nodiscard]] Plan plan(int planes, const std::function<Index(int)>& packs_for) const;
  [[nodiscard]] Plan plan_gradients(int fields) const;

  [[nodiscard]] Field zeros(int components = 1) const {
    return {device_, precision_, components * layout_.stride};
  }

  // Other numbers, in the fields' precision.
  [[nodiscard]] Reals array_of(std::span<const double> values) const {
    return {device_, precision_, values};
  }

  // The place in component 0 of a point of one of this rank's elements.
  [[nodiscard]] int address(ElementPoint at) const {
    return (at.element / width_ * layout_.points + at.point) * width_ + at.element % width_;
  }

  // One component in the order of Nodes::for_each_point(), which is the same on any device.
  [[nodiscard]] std::vector<double> download(const Field& field, int component = 0) const;
  void upload(std::span<const double> values, Field& field, int component = 0) const;

  // The gather-scatter: each copy of a shared node becomes the sum of all its copies.
  void sum_copies(Field& field, int components = 1, const Halt& halt = {});

  // Distinct nodes, over all ranks.
  [[nodiscard]] Index node_count() const { return node_count_; }

  // Evaluates formulas at the nodes. Throws SharedError if a value is not finite.
  void evaluate(const FieldFormula& formulas, double time, Field& field) const;

  // Where kernels leave `parts` sums for each element, and their exact totals over the mesh.
  Buffer<double>& element_sums(int parts);
  std::vector<double> totals(int parts) { return reducer_.sums(element_sums(parts), parts); }

  [[nodiscard]] Reducer& reducer() { return reducer_; }

  // The same for a maximum.
  Buffer<double>& element_maxima() { return maxima_; }
  double largest() { return reducer_.max(maxima_); }

 private:
  [[nodiscard]] SharedNodes find_shared_nodes();
  [[nodiscard]] Index scratch_of(Index packs) const;

  Device& device_;
  const Communicator& world_;
  const Nodes& nodes_;
  Precision precision_;
  int width_;
  Layout layout_;
  Index node_count_ = 0;
  Either<GatherScatter> gather_scatter_;
  Reducer reducer_;
  std::map<int, Buffer<double>> sums_;
  Buffer<double> maxima_;
};

}  // namespace tercet::bdf

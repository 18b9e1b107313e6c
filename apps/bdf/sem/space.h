// One rank's elements, and the fields on them. Ranks take runs of elements, with x fastest.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/basis.h"
#include "common/halo/gather_scatter.h"
#include "common/reduce/reducer.h"
#include "kernels/bdf/types.h"

namespace tercet::bdf {

// A value for every point of every element, in one or more components. See Layout.
using Field = Buffer<double>;

class Space {
 public:
  // Collective, as are sum_copies(), totals(), largest() and sample().
  Space(Device& device, const Communicator& world, const HexBoxShape& shape);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const HexBox& box() const { return box_; }
  [[nodiscard]] const EvenSplit& split() const { return split_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Index first_element() const { return first_element_; }
  [[nodiscard]] Index end_element() const { return first_element_ + layout_.elements; }

  // A team for each batch of elements. It moves `array_share` of each array that it is given.
  [[nodiscard]] Teams batches(double array_share = 1) const;

  [[nodiscard]] Field zeros(int components = 1) const {
    return {device_, components * layout_.stride};
  }

  // The same for a kernel that works on several components.
  [[nodiscard]] Teams batches_of(int components) const { return with_work(batches(), components); }

  // The place in component 0 of a point of one of this rank's elements.
  [[nodiscard]] int address(ElementPoint at) const {
    const auto element = static_cast<int>(at.element - first_element_);
    return (element / width_ * layout_.points + at.point) * width_ + element % width_;
  }

  // Calls visit(ElementPoint) for this rank's points, in the order of their global indices.
  template <class Visit>
  void for_each_point(const Visit& visit) const {
    for (Index element = first_element_; element < end_element(); ++element) {
      for (int point = 0; point < layout_.points; ++point) visit(ElementPoint{element, point});
    }
  }

  // One component in that order, which is the same on any device. A point's global index is
  // element * points + point, and this rank's run from first_point().
  [[nodiscard]] Index first_point() const { return first_element_ * layout_.points; }
  [[nodiscard]] std::vector<double> download(const Field& field, int component = 0) const;
  void upload(std::span<const double> values, Field& field, int component = 0) const;

  // Evaluates formulas at the nodes. Throws SharedError if a value is not finite.
  void sample(const FieldFormula& formulas, double time, Field& field) const;

  // The gather-scatter: each copy of a shared node becomes the sum of all its copies.
  void sum_copies(Field& field, int components = 1, const Halt& halt = {}) {
    gather_scatter_.sum(field, components, halt);
  }

  // Where kernels leave `parts` sums for each element, and their exact totals over the mesh.
  Buffer<double>& element_sums(int parts);
  std::vector<double> totals(int parts) { return reducer_.sums(element_sums(parts), parts); }

  [[nodiscard]] Reducer& reducer() { return reducer_; }

  // The same for a maximum.
  Buffer<double>& element_maxima() { return maxima_; }
  double largest() { return reducer_.max(maxima_); }

 private:
  [[nodiscard]] SharedNodes shared_nodes() const;

  Device& device_;
  const Communicator& world_;
  Basis basis_;
  HexBox box_;
  EvenSplit split_;
  Index first_element_;
  int width_;  // elements in a batch
  Layout layout_;
  GatherScatter gather_scatter_;
  Reducer reducer_;
  std::map<int, Buffer<double>> sums_;
  Buffer<double> maxima_;
};

// Throws InputError if some rank would have more points than 32-bit addresses reach.
void require_addressable(const HexBoxShape& shape, int ranks, const std::string& origin);

}  // namespace tercet::bdf

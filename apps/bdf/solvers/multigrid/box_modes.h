// The modes by which Schwarz's smoother solves the box of an element, and those of a stack.
#pragma once

#include "apps/bdf/sem/space.h"
#include "apps/bdf/solvers/multigrid/stacks.h"

namespace tercet::bdf {

// The modes along one direction, by node of the extended element, and then their eigenvalues. Nodes
// and modes that are left out are 0, with an eigenvalue of 1. There are at least two of those for
// each end that is held, and they come last.
Matrix extended_modes(const Span& span, const Basis& basis);

// A table of Packs for each group of elements, on the host.
class GroupTable {
 public:
  GroupTable(const Space& space, Index packs, double filler)
      : width_(space.width()),
        packs_(packs),
        values_(static_cast<std::size_t>(round_up(space.layout().elements, width_) * packs),
                filler) {}

  [[nodiscard]] Index place(int element, Index pack) const {
    return (element / width_ * packs_ + pack) * width_ + element % width_;
  }

  void put(int element, Index first_pack, const Matrix& matrix) {
    for (const double value : matrix.values())
      values_[static_cast<std::size_t>(place(element, first_pack++))] = value;
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  Index width_, packs_;
  std::vector<double> values_;
};

}  // namespace tercet::bdf

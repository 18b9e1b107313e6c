// Joints: the faces at which the elements of a stack meet. All of a stack's elements have the same
// modes along its two sides. For each pair of those, what is left once every element's inner nodes
// are eliminated is a tridiagonal system for the joints. Every call is collective.
#pragma once

#include "apps/bdf/solvers/multigrid/box_modes.h"

namespace tercet::bdf {

class Joints {
 public:
  // Replaces the modes of the stacks' elements. The space must outlive it.
  Joints(const Space& space, std::span<const Stack> stacks, GroupTable& modes);

  // On this rank.
  [[nodiscard]] bool has_any() const { return axes.size() > 0; }

  // From each element's part of the right side in `values`, to the solution there. A stack that
  // spans ranks is solved on each of them.
  void solve();

  // As SchwarzSolve has them.
  Buffer<int> axes;
  Reals couplings, values;

 private:
  Device& device_;
  int pairs_;                         // of modes
  Buffer<int> first_joint_, places_;  // see solve_joints()
  Reals factors_;
  std::unique_ptr<HaloExchangeOf<float>> halo_;
};

}  // namespace tercet::bdf

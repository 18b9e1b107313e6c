// Stacks: runs of flat elements that meet in their large faces, as in a boundary layer. Schwarz's
// smoother solves each as one box, since an error that is smooth across the layers lies in no
// coarse space, and far below the lowest mode of one element's box.
#pragma once

#include "apps/bdf/sem/constraints.h"

namespace tercet::bdf {

// One direction of the box that stands in for an element.
struct Span {
  double length = 0;
  std::array<double, 2> beyond{};  // the neighbour's length at each end, or 0 on the boundary
  std::array<bool, 2> is_held{};   // the solution is 0 at that end
};

using ElementBox = std::array<Span, 3>;

// Of this rank's elements, with lengths in units of `unit`.
std::vector<ElementBox> boxes_of(const Nodes& nodes, const FaceMask& mask, double unit);

// Direction 0 of a stack runs through its layers.
struct Stack {
  struct Member {
    int rank = 0;
    int element = 0;                    // on that rank
    std::array<std::size_t, 3> axes{};  // the element's own, for each direction of the stack
    std::array<bool, 3> is_reversed{};  // it runs against that direction
    Span through;                       // in the stack's direction 0, and held where it is joined
  };

  std::vector<Member> members;  // two or more
  std::array<Span, 2> sides;    // the members' means, in directions 1 and 2
};

// Those with an element of this rank. The partition changes no stack. Collective.
std::vector<Stack> find_stacks(const Nodes& nodes, std::span<const ElementBox> boxes,
                               const Communicator& world);

}  // namespace tercet::bdf

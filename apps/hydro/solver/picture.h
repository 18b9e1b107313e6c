// What a deck's states paint on the mesh.
#pragma once

#include <set>

#include "apps/hydro/solver/block.h"

namespace tercet::hydro {

// A state, as the kernel takes it.
Paint paint_of(const Frame& frame, const Problem& problem, int number);

// Whether a state selects any cell of the mesh, or of the ring of cells round it.
bool paints_anything(const Problem& problem, int number);

// What is left once all states are painted.
struct Picture {
  std::set<int> states;
  bool varies_in_x = false, varies_in_y = false;
};

// It is quick, since it looks only at the cells beside the states' bounds and on a coarse grid.
Picture picture_of(const Problem& problem);

}  // namespace tercet::hydro

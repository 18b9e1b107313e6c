// The set-up of Schwarz's smoother: each element's modes, and the layers of nodes around it.
#pragma once

#include "apps/bdf/solvers/multigrid/level_fields.h"

namespace tercet::bdf {

// The sides of a box that stands in for each element, ghosts too, in units of `unit`.
std::vector<Point> box_lengths(const Nodes& nodes, double unit);

class Schwarz {
 public:
  // Lengthens the level's residual, to hold the layers of other ranks. Collective.
  Schwarz(LevelFields& level, const FaceMask& mask, std::span<const Point> lengths);

  // Fetches those layers. Collective.
  void exchange(Singles& residual);

  // As schwarz_direction() takes them.
  Singles modes;
  Buffer<Layer> layers;

 private:
  [[nodiscard]] std::vector<HaloLink> find_layers(LevelFields& level);

  HaloExchangeOf<float> halo_;
};

}  // namespace tercet::bdf

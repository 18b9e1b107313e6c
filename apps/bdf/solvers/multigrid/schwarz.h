// Schwarz's smoother: each element or stack, with one layer of nodes around it, is solved as a box.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/solvers/multigrid/joints.h"
#include "apps/bdf/solvers/multigrid/level_fields.h"

namespace tercet::bdf {

// The same at every degree.
struct Subdomains {
  std::vector<ElementBox> boxes;
  std::vector<Stack> stacks;
};

class Schwarz {
 public:
  // Lengthens the level's residual, to hold the layers of other ranks. The level must outlive it.
  // Collective.
  Schwarz(LevelFields& level, const Subdomains& subdomains, Kernels kernels);

  // As SmoothedLevel::find_direction(). Collective.
  void find_direction(double keep, double gain, const Field& added);

 private:
  [[nodiscard]] std::vector<HaloLink> find_layers();

  LevelFields& level_;
  bool is_plain_;
  Teams teams_;
  Reals modes_, kept_;  // these three as SchwarzSolve has them
  Buffer<Layer> layers_;
  HaloExchangeOf<float> halo_;
  std::unique_ptr<Joints> joints_;
};

}  // namespace tercet::bdf

// What the given velocities carry in and out. Every call is collective.
#pragma once

#include "apps/bdf/boundary/face_values.h"
#include "common/mesh/wall_flux.h"
#include "common/run/console.h"

namespace tercet::bdf {

class WallWatch {
 public:
  // The arguments must outlive it.
  WallWatch(const Flow& flow, const RankMesh& mesh, const Communicator& world,
            FaceValues& velocities);

  // Notes an inlet that has no scalar, and a net flow that no outflow takes up.
  void check(std::span<const double> times, Console& console);

 private:
  void add_flows(double time, Console& console);

  const Flow& flow_;
  const Communicator& world_;
  FaceValues& velocities_;
  std::vector<std::pair<const SurfacePoint*, std::size_t>> points_;  // with the place of u's value
  FluxBalance balance_;
  bool is_done_;
};

// The check for times spread over the run, without running it.
void foresee_inflow(const Flow& flow, const RankMesh& mesh, const Communicator& world,
                    Console& console);

Finding inlet_without_scalar(const Face& face);

}  // namespace tercet::bdf

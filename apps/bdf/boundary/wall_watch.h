// What the given velocities carry in and out, and how they limit the step. Every call is
// collective.
#pragma once

#include "apps/bdf/boundary/face_values.h"
#include "common/mesh/wall_flux.h"

namespace tercet::bdf {

class WallWatch {
 public:
  // The arguments must outlive it.
  WallWatch(const Flow& flow, const RankMesh& mesh, const Communicator& world,
            FaceValues& velocities);

  // The CFL number that a unit step has with the values at `time`.
  [[nodiscard]] double rate_at(double time);

  // Notes the flow through the faces, unless an outflow takes up any difference.
  void add_to_balance(double time);

  // If the faces have let in more than they let out, or less.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  template <class Visit>
  void for_each_velocity(double time, const Visit& visit);

  const Flow& flow_;
  const Communicator& world_;
  FaceValues& velocities_;
  std::vector<std::pair<const SurfacePoint*, std::size_t>> points_;  // with the place of u's value
  FluxBalance balance_;
  bool has_balance_ = false;
};

// The warning for times spread over the run, without running it.
std::optional<std::string> foresee_imbalance(const Flow& flow, const RankMesh& mesh,
                                             const Communicator& world);

}  // namespace tercet::bdf

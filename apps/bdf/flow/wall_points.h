// One rank's points on Dirichlet sides, on the host.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/basis.h"
#include "common/mesh/wall_flux.h"

namespace tercet::bdf {

struct WallPoint {
  ElementPoint place;
  Point position;
  Point area;                        // nA
  std::array<Point, 3> per_spacing;  // C_a/(J dr_a)
};

// The calls that evaluate formulas throw SharedError if a value is not finite. All are collective.
class WallPoints {
 public:
  WallPoints(const HexBoxShape& shape, const Communicator& world);

  [[nodiscard]] const std::vector<WallPoint>& all() const { return points_; }

  // With each point's components together.
  [[nodiscard]] std::vector<double> values_of(const FieldFormula& formulas, double time) const;

  // Of the velocities that values_of() gives, over all ranks. The rate is the CFL number of a unit
  // step.
  [[nodiscard]] WallFlux flux_of(std::span<const double> velocities) const;
  [[nodiscard]] double rate_of(std::span<const double> velocities) const;

 private:
  const Communicator& world_;
  std::vector<WallPoint> points_;
};

std::string imbalance_warning(const FluxBalance& balance);

// The balance of the walls at times spread over the run, without running it. Collective.
FluxBalance foresee_balance(const Flow& flow, const Communicator& world);

}  // namespace tercet::bdf

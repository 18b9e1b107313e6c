// Balancing the force at the faces where the pressure must: across symmetry faces, and along
// outflows. Every call is collective.
#pragma once

#include "apps/bdf/boundary/boundary_terms.h"
#include "apps/bdf/boundary/surface_potential.h"

namespace tercet::bdf {

// The step's extrapolation of the force is the sum of its values at these times, so weighted.
struct ForceLevel {
  double time, weight;
};

// The force per unit mass at some of the surface's points, as the step has it.
class PointForces {
 public:
  // The first three must outlive it.
  PointForces(const Flow& flow, const Space& space, const RankMesh& mesh,
              const std::function<bool(const SurfacePoint&)>& includes);

  // `scalar` is extrapolated too. Nothing if the forces are those of the last call.
  std::optional<std::vector<Point>> if_changed(std::span<const ForceLevel> levels,
                                               const Field& scalar);

  std::vector<SurfacePoint> points;

 private:
  const Flow& flow_;
  const Nodes& nodes_;
  FieldPoints scalars_;
  bool is_known_ = false;
};

// The pressure's flux through a symmetry face is n . f.
class SymmetryForce {
 public:
  SymmetryForce(const Flow& flow, const Space& space, const RankMesh& mesh);

  // source += nA . f
  void add_to(Field& source, std::span<const ForceLevel> levels, const Field& scalar);

 private:
  PointForces forces_;
  std::vector<Index> addresses_;  // in order, and each once
  FieldPoints fluxes_;
  const Space& space_;
};

// Along an outflow, grad p = rho f as nearly as can be. Every rank solves for the whole surface.
class Hydrostatics {
 public:
  static bool is_needed(const Flow& flow);
  Hydrostatics(const Flow& flow, const Space& space, const RankMesh& mesh);

  void add_to(Field& pressure, std::span<const ForceLevel> levels, const Field& scalar);

 private:
  // From this rank's points to those of all ranks, in the order of their elements.
  template <class T>
  [[nodiscard]] std::vector<T> gathered(const std::vector<T>& own) const;

  double density_;
  const Communicator& world_;
  PointForces forces_;
  std::vector<std::size_t> order_;
  std::unique_ptr<SurfacePotential> potential_;
  std::vector<std::size_t> nodes_;  // of this rank's points that take the pressure
  std::unique_ptr<FieldPoints> pressures_;
};

}  // namespace tercet::bdf

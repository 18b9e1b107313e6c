// The pressure at outflows, with the control of backflow. Every call is collective.
#pragma once

#include "apps/bdf/boundary/boundary_terms.h"
#include "common/run/console.h"

namespace tercet::bdf {

// The volume that has passed a face since the start: outwards, and either way.
struct PassedVolume {
  double net = 0, gross = 0;
};

class Outflows {
 public:
  // The arguments must outlive it. `passed` has a place for each face.
  Outflows(const Flow& flow, Space& space, const RankMesh& mesh, std::span<PassedVolume> passed);

  // Where fluid enters, convection has only the nodes downstream to go by, which is unstable. The
  // face's own du/dn = 0 takes their place.
  void steady_entering_flow(const Geometry& geometry, const Field& velocity, Field& terms) const;

  // The faces' values are in `velocity`, and the last step's in `last_velocity`.
  void impose(double time, const Field& velocity, const Field& last_velocity, Field& pressure);

  // After a step. Notes a face that lets fluid in without saying what scalar that has.
  void add_passed(double dt, const Field& velocity, double mesh_volume, Console& console);

  // The greatest given pressure less the least, but never below what rounding leaves of their size.
  [[nodiscard]] double range_at(double time);

 private:
  struct Opening {
    const Face& face;
    PassedVolume& passed;
    NormalFlux flux;
    // As subtract_backflow() takes them.
    Buffer<int> addresses, given_components;
    Buffer<double> normals;

    [[nodiscard]] bool is_inlet() const { return passed.net < -0.25 * passed.gross; }
  };

  void find_backflow_points(const RankMesh& mesh);
  [[nodiscard]] bool controls_backflow(const Opening& opening) const;

  const Flow& flow_;
  Space& space_;
  PlacedValues given_;
  std::vector<Opening> openings_;
};

}  // namespace tercet::bdf

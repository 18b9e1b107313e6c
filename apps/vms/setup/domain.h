// One rank's share of a problem, on the host.
#pragma once

#include <memory>

#include "apps/vms/setup/boundary.h"

namespace tercet::vms {

// A mesh, and this rank's part of it once that is made. The samples of an ensemble share one.
struct SharedMesh {
  std::unique_ptr<TetMesh> whole;
  std::unique_ptr<TetPart> part;

  // Frees what only make_domain() needs.
  void shrink();
};

// The least and the largest of a state's pressures. Collective.
std::pair<double, double> pressure_bounds(std::span<const double> state, const Communicator& world);

struct Domain {
  // Collective.
  Domain(const Config& config, const TetMesh& mesh, const TetPart& its_part,
         const Communicator& world);

  [[nodiscard]] double outlet_area(const Problem& problem) const;

  // The mean by area of a value of each outlet, or 0 if there is none.
  [[nodiscard]] double over_outlets(const Problem& problem,
                                    const std::function<double(std::size_t face)>& value) const;

  // An outlet's pressure in the deck less that of gravity at its centre, over the density. The
  // differences of heads drive a flow.
  [[nodiscard]] double head(const Problem& problem, std::size_t face, double time) const;

  // The mean over the outlets of a state's pressure, or without any the middle of its range.
  // Collective.
  [[nodiscard]] double pressure_level(const Problem& problem, std::span<const double> state,
                                      const Communicator& world) const;

  const TetPart& part;
  Boundary boundary;
  // (u, p) at each node, before the boundary is applied. Like every state, it lacks the level and
  // gravity's part of the pressure.
  std::vector<double> initial_state;
};

// Shares out the mesh if that has not been done. The arguments must outlive the domain. Collective.
std::shared_ptr<const Domain> make_domain(const Config& config, SharedMesh& mesh,
                                          const Communicator& world);

}  // namespace tercet::vms

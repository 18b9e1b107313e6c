#include "apps/vms/setup/domain.h"

#include <fmt/format.h>

#include "apps/vms/setup/records.h"
#include "common/base/error.h"
#include "common/reduce/host_sums.h"
#include "kernels/vms/types.h"

namespace tercet::vms {
namespace {

std::unique_ptr<TetPart> part_of(const Config& config, const TetMesh& mesh, int rank) {
  try {
    return std::make_unique<TetPart>(mesh, rank);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", config.mesh_origin, error.what()));
  }
}

std::vector<double> initial_state_of(const Problem& problem, const TetPart& part) {
  std::vector<double> state(STATE_SIZE * part.node_count());
  const auto& [velocity, pressure] = problem.initial;
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const Point at = part.positions[node];
    if (velocity) set_point(state, STATE_SIZE * node, (*velocity)(at, 0));
    if (pressure) state[STATE_SIZE * node + 3] = (*pressure)(at, 0) / problem.fluid.density;
  }
  return state;
}

}  // namespace

void SharedMesh::shrink() {
  whole.reset();
  if (part) part->local_node = decltype(part->local_node)();
}

Domain::Domain(const Config& config, const TetMesh& mesh, const TetPart& its_part,
               const Communicator& world)
    : part(its_part), boundary(config.problem, mesh, part, world) {
  world.together([&] { initial_state = initial_state_of(config.problem, part); });
  const Problem& problem = config.problem;
  if (problem.has_floating_level()) {
    shift_pressures(initial_state, STATE_SIZE, -outlet_pressure(problem, initial_state, world));
  } else if (!problem.initial.pressure) {
    world.together([&] {
      shift_pressures(initial_state, STATE_SIZE, over_outlets(problem, [&](std::size_t face) {
                        return problem.faces[face].pressure({}, 0) / problem.fluid.density;
                      }));
    });
  }
}

double Domain::outlet_area(const Problem& problem) const {
  double area = 0;
  for (std::size_t face = 0; face < problem.faces.size(); ++face) {
    if (problem.faces[face].is_outlet()) area += boundary.surfaces()[face].area;
  }
  return area;
}

double Domain::over_outlets(const Problem& problem,
                            const std::function<double(std::size_t)>& value) const {
  const double area = outlet_area(problem);
  double mean = 0;
  for (std::size_t face = 0; face < problem.faces.size(); ++face) {
    if (problem.faces[face].is_outlet())
      mean += boundary.surfaces()[face].area / area * value(face);
  }
  return mean;
}

double Domain::outlet_pressure(const Problem& problem, std::span<const double> state,
                               const Communicator& world) const {
  return over_outlets(problem, [&](std::size_t face) {
    const Surface& surface = boundary.surfaces()[face];
    HostSums integral(1);
    for (const SurfaceNode& at : surface.nodes) {
      const auto node = static_cast<std::size_t>(at.node);
      if (part.owned[node]) integral.add(0, at.area * state[STATE_SIZE * node + 3]);
    }
    return std::move(integral).over_all_ranks(world).front() / surface.area;
  });
}

std::shared_ptr<const Domain> make_domain(const Config& config, SharedMesh& mesh,
                                          const Communicator& world) {
  if (!mesh.part) {
    mesh.whole->distribute(world);
    world.together([&] { mesh.part = part_of(config, *mesh.whole, world.rank()); });
  }
  return std::make_shared<Domain>(config, *mesh.whole, *mesh.part, world);
}

}  // namespace tercet::vms

#include "apps/vms/domain.h"

#include <fmt/format.h>

#include "apps/vms/records.h"
#include "common/base/error.h"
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
    : part(its_part), boundary(config.problem.faces, mesh, part, world) {
  world.together([&] { initial_state = initial_state_of(config.problem, part); });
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

#include "apps/vms/domain.h"

#include <fmt/format.h>

#include "apps/vms/records.h"
#include "common/base/error.h"
#include "kernels/vms/types.h"

namespace tercet::vms {
namespace {

TetPart part_of(const Config& config, const TetMesh& mesh, int rank) {
  try {
    return {mesh, rank};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", config.mesh_origin, error.what()));
  }
}

}  // namespace

void SharedMesh::shrink() {
  whole.reset();
  if (part) part->local_node = decltype(part->local_node)();
}

Domain::Domain(const Config& config, const TetMesh& mesh, const TetPart& its_part)
    : part(its_part),
      boundary(config.problem.faces, mesh, part),
      initial_state(STATE_SIZE * part.node_count()) {
  const auto& [velocity, pressure] = config.problem.initial;
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const Point at = part.positions[node];
    if (velocity) set_point(initial_state, STATE_SIZE * node, (*velocity)(at, 0));
    if (pressure)
      initial_state[STATE_SIZE * node + 3] = (*pressure)(at, 0) / config.problem.fluid.density;
  }
}

std::shared_ptr<const Domain> make_domain(const Config& config, SharedMesh& mesh,
                                          const Communicator& world) {
  if (mesh.whole->element_count() / world.size() > TetPart::most_elements) {
    throw SharedError(ExitStatus::bad_input,
                      fmt::format("{}: a rank can hold at most {} tetrahedra: use more ranks",
                                  config.mesh_origin, TetPart::most_elements));
  }
  if (!mesh.part) mesh.whole->distribute(world);
  std::shared_ptr<const Domain> domain;
  world.together([&] {
    if (!mesh.part) mesh.part = part_of(config, *mesh.whole, world.rank());
    domain = std::make_shared<Domain>(config, *mesh.whole, *mesh.part);
  });
  return domain;
}

}  // namespace tercet::vms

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

// The pressure falls evenly from the outflow face of the highest head to that of the lowest, as it
// does in a straight duct. Such a flow then starts without sound.
std::function<double(Point)> starting_pressure(const Problem& problem, const Domain& domain) {
  std::multimap<double, Point> centres;  // by head
  for (std::size_t face = 0; face < problem.faces.size(); ++face) {
    if (problem.faces[face].type == FaceType::outflow)
      centres.emplace(domain.head(problem, face, 0), domain.boundary.surfaces()[face].centre);
  }
  if (centres.empty()) centres.emplace(0, Point{});
  return [low = *centres.begin(), high = *centres.rbegin()](Point at) {
    const Point way = high.second - low.second;
    if (dot(way, way) == 0) return 0.0;
    return (high.first - low.first) *
           std::clamp(dot(at - low.second, way) / dot(way, way), 0.0, 1.0);
  };
}

std::vector<double> initial_state_of(const Problem& problem, const Domain& domain) {
  std::vector<double> state(STATE_SIZE * domain.part.node_count());
  const auto& [velocity, pressure] = problem.initial;
  const auto otherwise = starting_pressure(problem, domain);
  const Point gravity = problem.fluid.gravity(0);
  for (std::size_t node = 0; node < domain.part.node_count(); ++node) {
    const Point at = domain.part.positions[node];
    if (velocity) set_point(state, STATE_SIZE * node, (*velocity)(at, 0));
    state[STATE_SIZE * node + 3] =
        pressure ? (*pressure)(at, 0) / problem.fluid.density - dot(gravity, at) : otherwise(at);
  }
  return state;
}

}  // namespace

std::pair<double, double> pressure_bounds(std::span<const double> state,
                                          const Communicator& world) {
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (std::size_t k = 3; k < state.size(); k += STATE_SIZE) {
    least = std::min(least, state[k]);
    most = std::max(most, state[k]);
  }
  return {world.min(least), world.max(most)};
}

void SharedMesh::shrink() {
  whole.reset();
  if (part) part->local_node = decltype(part->local_node)();
}

Domain::Domain(const Config& config, const TetMesh& mesh, const TetPart& its_part,
               const Communicator& world)
    : part(its_part), boundary(config.problem, mesh, part, world) {
  world.together([&] { initial_state = initial_state_of(config.problem, *this); });
  shift_pressures(initial_state, STATE_SIZE, -pressure_level(config.problem, initial_state, world));
}

double Domain::head(const Problem& problem, std::size_t face, double time) const {
  return problem.faces[face].pressure({}, time) / problem.fluid.density -
         dot(problem.fluid.gravity(time), boundary.surfaces()[face].centre);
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

double Domain::pressure_level(const Problem& problem, std::span<const double> state,
                              const Communicator& world) const {
  if (!problem.has_outlet()) {
    const auto [least, most] = pressure_bounds(state, world);
    return 0.5 * (least + most);
  }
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

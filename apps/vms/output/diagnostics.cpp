#include "apps/vms/output/diagnostics.h"

#include <fmt/format.h>

#include "apps/vms/setup/records.h"

namespace tercet::vms {

std::vector<std::string> face_result_names(const Problem& problem) {
  std::vector<std::string> names;
  for (const Face& face : problem.faces) {
    names.push_back(fmt::format("faces.{}.flow_rate", face.name));
    names.push_back(fmt::format("faces.{}.pressure", face.name));
    if (face.type == FaceType::wall) names.push_back(fmt::format("faces.{}.wall_shear", face.name));
  }
  return names;
}

template <class Term>
double Diagnostics::lumped_integral(const Term& term) {
  std::vector<double> terms(part_.node_count());
  for (std::size_t node = 0; node < terms.size(); ++node) {
    if (part_.owned[node]) terms[node] = stepper_.masses.lumped[node] * term(node);
  }
  return reducer_.sums(Buffer<double>(device_, terms)).front();
}

Diagnostics::Diagnostics(const Solver& solver, int member, Device& device,
                         const Communicator& world)
    : solver_(solver),
      problem_(solver.sample(member).config.problem),
      part_(solver.sample(member).domain->part),
      stepper_(solver.stepper()),
      member_(member),
      device_(device),
      world_(world),
      reducer_(device, world) {
  for (const Surface& surface : solver.sample(member).domain->boundary.surfaces()) {
    std::ranges::copy_if(
        surface.nodes,
        std::back_inserter(
            surfaces_.emplace_back(Surface{.area = surface.area, .centre = surface.centre}).nodes),
        [&](const SurfaceNode& at) { return part_.owned[static_cast<std::size_t>(at.node)]; });
  }
  volume_ = lumped_integral([](std::size_t /*node*/) { return 1; });
  for (std::size_t d = 0; d < 3 && problem_.fluid.force; ++d)
    centre_[d] =
        lumped_integral([&](std::size_t node) { return part_.positions[node][d]; }) / volume_;
}

// The integral of |u|^2 over an element is V (sum |u_a|^2 + |sum u_a|^2)/20.
double Diagnostics::kinetic_energy() {
  const std::vector<double> state = stepper_.state(member_);
  std::vector<std::array<double, 1>> integrals(part_.block_count());
  part_.for_each_element([&](std::size_t block, const std::array<std::size_t, 4>& nodes) {
    Point total{};
    double squares = 0;
    for (const std::size_t node : nodes) {
      const Point velocity = point_at(state, STATE_SIZE * node);
      total = total + velocity;
      squares += dot(velocity, velocity);
    }
    integrals[block][0] +=
        signed_volume(part_.positions_of(nodes)) * (squares + dot(total, total)) / 20;
  });
  return 0.5 * problem_.fluid.density * sums(integrals)[0];
}

double Diagnostics::pressure_range() const {
  const auto [least, most] = pressure_bounds(stepper_.state(member_), world_);
  return problem_.fluid.density * (most - least);
}

double Diagnostics::pressure_level() {
  if (problem_.has_outlet()) return solver_.outlets().state(member_).all.level;
  const std::vector<double> state = stepper_.state(member_);
  return -lumped_integral([&](std::size_t node) { return state[STATE_SIZE * node + 3]; }) /
             volume_ -
         dot(solver_.gravity(member_), centre_);
}

std::vector<double> Diagnostics::fields() {
  const double level = pressure_level();
  std::vector<double> state = stepper_.state(member_);
  const Point gravity = solver_.gravity(member_);
  for (std::size_t node = 0; node < part_.node_count(); ++node) {
    double& pressure = state[STATE_SIZE * node + 3];
    pressure = problem_.fluid.density * (pressure + level + dot(gravity, part_.positions[node]));
  }
  return state;
}

std::vector<double> Diagnostics::readings_on(std::size_t face) const {
  std::vector<int> nodes(surfaces_[face].nodes.size());
  std::ranges::transform(surfaces_[face].nodes, nodes.begin(), &SurfaceNode::node);
  return stepper_.read(nodes, member_);
}

std::pair<double, double> Diagnostics::flow_and_pressure(std::size_t face, double level) {
  const Surface& surface = surfaces_[face];
  const std::vector<double> readings = readings_on(face);
  std::vector<std::array<double, 2>> terms(surface.nodes.size());
  for (std::size_t k = 0; k < terms.size(); ++k)
    terms[k] = {dot(surface.nodes[k].normal, point_at(readings, READING_SIZE * k)),
                surface.nodes[k].area * readings[READING_SIZE * k + 3]};
  const auto [flow_rate, pressure] = sums(terms);
  return {flow_rate, problem_.fluid.density * (pressure / surface.area + level +
                                               dot(solver_.gravity(member_), surface.centre))};
}

std::vector<double> Diagnostics::face_results() {
  const double level = pressure_level();
  const Walls& walls = solver_.walls(member_);
  const WallShear shear = walls.now();
  std::vector<double> results;
  for (std::size_t face = 0; face < surfaces_.size(); ++face) {
    const auto [flow_rate, pressure] = flow_and_pressure(face, level);
    results.insert(results.end(), {flow_rate, pressure});
    if (problem_.faces[face].type == FaceType::wall)
      results.push_back(walls.means(shear, face).reaction);
  }
  return results;
}

// Each face takes the pressure on its own area. Where the velocity is given, the rest of the
// reaction -Ru is viscous, and is shared by area among the faces of the type that wins there.
std::vector<Point> Diagnostics::forces() {
  struct Corner {
    Point normal{};
    FaceType type = FaceType::rcr;
    double area = 0;
  };
  std::map<int, Corner> corners;
  for (std::size_t face = 0; face < surfaces_.size(); ++face) {
    const FaceType type = problem_.faces[face].type;
    for (const SurfaceNode& at : surfaces_[face].nodes) {
      Corner& corner = corners[at.node];
      if (type < corner.type) corner = {corner.normal, type, 0};
      corner.normal = corner.normal + at.normal;
      if (type == corner.type) corner.area += at.area;
    }
  }
  const double level = pressure_level();
  const Point gravity = solver_.gravity(member_);
  std::vector<Point> totals;
  for (std::size_t face = 0; face < surfaces_.size(); ++face) {
    const std::vector<double> readings = readings_on(face);
    std::vector<std::array<double, 3>> terms;
    for (std::size_t first = 0; const SurfaceNode& at : surfaces_[face].nodes) {
      const Corner& corner = corners[at.node];
      const double pressure = readings[first + 3];
      Point force =
          (pressure + level + dot(gravity, part_.positions[static_cast<std::size_t>(at.node)])) *
          at.normal;
      if (problem_.faces[face].has_given_velocity() && problem_.faces[face].type == corner.type)
        force =
            force - at.area / corner.area *
                        (point_at(readings, first + READING_RESIDUAL) + pressure * corner.normal);
      terms.push_back(problem_.fluid.density * force);
      first += READING_SIZE;
    }
    totals.push_back({sums(terms)});
  }
  return totals;
}

}  // namespace tercet::vms

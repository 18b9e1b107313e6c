#include "apps/vms/diagnostics.h"

#include <fmt/format.h>

#include "apps/vms/records.h"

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
    if (part_.owned[node]) terms[node] = stepper_.masses()[node] * term(node);
  }
  return reducer_.sums(Buffer<double>(device_, terms)).front();
}

Diagnostics::Diagnostics(const Problem& problem, const Domain& domain, const Stepper& stepper,
                         int lane, Device& device, const Communicator& world)
    : problem_(problem),
      part_(domain.part),
      stepper_(stepper),
      lane_(lane),
      device_(device),
      reducer_(device, world),
      surfaces_(domain.boundary.surfaces()) {
  for (std::size_t face = 0; face < surfaces_.size(); ++face) {
    std::erase_if(surfaces_[face].nodes, [&](const SurfaceNode& at) {
      return !part_.owned[static_cast<std::size_t>(at.node)];
    });
    const bool is_wall = problem.faces[face].type == FaceType::wall;
    for (const SurfaceNode& at : surfaces_[face].nodes) {
      WallNode& sum = walls_[at.node];
      if (is_wall) sum.wall = {at.node, sum.wall.normal + at.normal, sum.wall.area + at.area};
      sum.valid = sum.valid && is_wall;
    }
  }
  std::erase_if(walls_, [](const auto& entry) { return !entry.second.valid; });
  volume_ = lumped_integral([](std::size_t /*node*/) { return 1; });
}

// The integral of |u|^2 over an element is V (sum |u_a|^2 + |sum u_a|^2)/20.
double Diagnostics::kinetic_energy() {
  const std::vector<double> state = stepper_.state(lane_);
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

double Diagnostics::pressure_level() {
  if (std::ranges::count(problem_.faces, FaceType::outflow, &Face::type) > 0) return 0;
  const std::vector<double> state = stepper_.state(lane_);
  return lumped_integral([&](std::size_t node) { return state[STATE_SIZE * node + 3]; }) / volume_;
}

std::vector<double> Diagnostics::fields() {
  const double level = pressure_level();
  std::vector<double> state = stepper_.state(lane_);
  for (std::size_t k = 3; k < state.size(); k += STATE_SIZE)
    state[k] = problem_.fluid.density * (state[k] - level);
  return state;
}

// The reaction -Ru/a, less its part along the wall's normal.
std::map<int, Diagnostics::WallNode> Diagnostics::wall_shear() const {
  std::map<int, WallNode> walls = walls_;
  std::vector<int> nodes;
  nodes.reserve(walls.size());
  for (const auto& [node, at] : walls) nodes.push_back(node);
  const std::vector<double> samples = stepper_.sample(nodes, lane_);
  std::size_t k = 0;
  for (auto& [node, at] : walls) {
    const Point normal = at.wall.normal;
    const Point traction = -problem_.fluid.density / at.wall.area *
                           point_at(samples, SAMPLE_SIZE * k++ + SAMPLE_RESIDUAL);
    at.shear = traction - dot(traction, normal) / dot(normal, normal) * normal;
  }
  return walls;
}

std::vector<double> Diagnostics::face_results() {
  const double level = pressure_level();
  const std::map<int, WallNode> walls = wall_shear();
  std::vector<double> results;
  for (std::size_t face = 0; face < surfaces_.size(); ++face) {
    const Surface& surface = surfaces_[face];
    std::vector<int> nodes(surface.nodes.size());
    std::ranges::transform(surface.nodes, nodes.begin(), &SurfaceNode::node);
    const std::vector<double> samples = stepper_.sample(nodes, lane_);
    std::vector<std::array<double, 4>> terms(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const auto& [node, normal, area] = surface.nodes[k];
      const auto wall = walls.find(node);
      const bool has_shear = wall != walls.end();
      terms[k] = {dot(normal, point_at(samples, SAMPLE_SIZE * k)),
                  area * samples[SAMPLE_SIZE * k + 3],
                  has_shear ? area * norm(wall->second.shear) : 0, has_shear ? area : 0};
    }
    const auto [flow_rate, pressure, shear, shear_area] = sums(terms);
    results.push_back(flow_rate);
    results.push_back(problem_.fluid.density * (pressure / surface.area - level));
    if (problem_.faces[face].type == FaceType::wall)
      results.push_back(shear_area > 0 ? shear / shear_area : 0);
  }
  return results;
}

}  // namespace tercet::vms

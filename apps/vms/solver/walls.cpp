#include "apps/vms/solver/walls.h"

#include "apps/vms/setup/records.h"
#include "common/reduce/host_sums.h"

namespace tercet::vms {

double first_layer_thickness(const Surface& wall, const Communicator& world) {
  HostSums volume(1);
  for (const WallTriangle& triangle : wall.triangles)
    volume.add(0, norm(triangle.area) * triangle.height);
  return std::move(volume).over_all_ranks(world).front() / wall.area;
}

// A node's shear is -rho Ru/a, and a triangle's mu u/h, each without its part along the normal.
// Beside a symmetry face, the pressure's force lies along the sum of both faces' normals, and that
// face's own reaction along its normal. Both parts are left out.
Walls::Walls(const Sample& sample, const Stepper& stepper, int member, Device& device,
             const Communicator& world)
    : domain_(*sample.domain),
      stepper_(stepper),
      member_(member),
      device_(device),
      world_(world),
      places_(domain_.part.node_count(), -1) {
  const Problem& problem = sample.config.problem;
  const std::vector<Surface>& surfaces = domain_.boundary.surfaces();
  std::map<int, SurfaceNode> found;
  std::map<int, Point> slip_normals;
  for (const bool is_wall : {true, false}) {
    for (std::size_t face = 0; face < surfaces.size(); ++face) {
      if ((problem.faces[face].type == FaceType::wall) != is_wall) continue;
      for (const SurfaceNode& at : surfaces[face].nodes) {
        if (is_wall && domain_.part.owned[static_cast<std::size_t>(at.node)]) {
          SurfaceNode& sum = found[at.node];
          sum = {at.node, sum.normal + at.normal, sum.area + at.area};
          if (sample.config.coarse_walls.contains(face)) coarse_nodes_.insert(at.node);
        } else if (problem.faces[face].type == FaceType::slip && found.contains(at.node)) {
          slip_normals[at.node] = slip_normals[at.node] + at.normal;
        } else {
          found.erase(at.node);
        }
      }
    }
  }
  std::vector<int> item_nodes;
  std::vector<double> items, second_normals(4 * found.size());
  const auto add_item = [&](int node, Point area, double factor) {
    const Point unit = norm(area) > 0 ? 1 / norm(area) * area : area;
    item_nodes.push_back(node);
    items.insert(items.end(), {unit[0], unit[1], unit[2], problem.fluid.density * factor});
  };
  for (const auto& [node, at] : found) {
    places_[static_cast<std::size_t>(node)] = static_cast<int>(nodes_.size());
    const Point slip = slip_normals.contains(node) ? slip_normals[node] : Point{};
    const Point whole = at.normal + slip;
    if (norm(cross(at.normal, slip)) > 0.25 * norm(at.normal) * norm(slip)) {
      const Point second = cross(cross(at.normal, slip), whole);
      set_point(second_normals, 4 * nodes_.size(), 1 / norm(second) * second);
    }
    nodes_.push_back(at);
    add_item(node, whole, -1 / at.area);
  }
  for (const Surface& surface : surfaces) {
    first_triangles_.push_back(3 * nodes_.size() + item_nodes.size());
    for (const WallTriangle& triangle : surface.triangles)
      add_item(triangle.apex, triangle.area, problem.fluid.viscosity / triangle.height);
  }
  list_ = {std::ssize(nodes_), {device, item_nodes}, {device, items}, {device, second_normals}};
}

WallShear Walls::now() const {
  Buffer<double> sums = empty_sums();
  add_to(sums, 1);
  return {sums.to_vector()};
}

Walls::Means Walls::means(const WallShear& shear, std::size_t face) const {
  const Surface& surface = domain_.boundary.surfaces()[face];
  HostSums sums(4);
  for (const SurfaceNode& at : surface.nodes) {
    const int place = places_[static_cast<std::size_t>(at.node)];
    if (place < 0) continue;
    sums.add(0, at.area);
    sums.add(1, at.area * shear.size(static_cast<std::size_t>(place)));
    sums.add(2, at.area * shear.osi(static_cast<std::size_t>(place)));
  }
  for (std::size_t place = first_triangles_[face]; const WallTriangle& triangle : surface.triangles)
    sums.add(3, norm(triangle.area) * shear.values[place++]);
  const std::vector<double> totals = std::move(sums).over_all_ranks(world_);
  const double area = totals[0] > 0 ? totals[0] : 1;
  return {
      .reaction = totals[1] / area, .gradient = totals[3] / surface.area, .osi = totals[2] / area};
}

double Walls::change(const WallShear& shear, const WallShear& earlier) const {
  HostSums sums(2);
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    const double difference = shear.size(k) - earlier.size(k);
    sums.add(0, nodes_[k].area * difference * difference);
    sums.add(1, nodes_[k].area * shear.size(k) * shear.size(k));
  }
  const std::vector<double> totals = std::move(sums).over_all_ranks(world_);
  return totals[1] > 0 ? std::sqrt(totals[0] / totals[1]) : 0;
}

std::pair<ArrayLayout, ArrayLayout> Walls::layouts() const {
  std::vector<Index> nodes, triangles;
  nodes.reserve(nodes_.size());
  for (const SurfaceNode& at : nodes_)
    nodes.push_back(domain_.part.mesh_nodes[static_cast<std::size_t>(at.node)]);
  Index first = 0;
  for (const Surface& surface : domain_.boundary.surfaces()) {
    for (const WallTriangle& triangle : surface.triangles)
      triangles.push_back(first + triangle.number);
    first += surface.triangle_count;
  }
  return {ArrayLayout::scattered(domain_.part.mesh_node_count, nodes),
          ArrayLayout::scattered(first, triangles)};
}

void Walls::save(ArrayWriter& checkpoint, const std::string& name,
                 std::span<const double> values) const {
  const auto [nodes, triangles] = layouts();
  checkpoint.write(name + "_reaction", nodes, values.first(4 * nodes_.size()), 4);
  checkpoint.write(name + "_gradient", triangles, values.subspan(4 * nodes_.size()));
}

std::vector<double> Walls::load(const ArrayReader& checkpoint, const std::string& name) const {
  const auto [nodes, triangles] = layouts();
  std::vector<double> values(3 * nodes_.size() + static_cast<std::size_t>(list_.nodes.size()));
  checkpoint.read(name + "_reaction", nodes, std::span(values).first(4 * nodes_.size()), 4);
  checkpoint.read(name + "_gradient", triangles, std::span(values).subspan(4 * nodes_.size()));
  return values;
}

}  // namespace tercet::vms

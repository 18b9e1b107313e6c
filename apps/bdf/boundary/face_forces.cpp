#include "apps/bdf/boundary/face_forces.h"

#include <numeric>
#include <utility>

namespace tercet::bdf {
namespace {

std::vector<SurfacePoint> points_where(const RankMesh& mesh,
                                       const std::function<bool(const SurfacePoint&)>& includes) {
  std::vector<SurfacePoint> points;
  std::ranges::copy_if(mesh.surface, std::back_inserter(points), includes);
  return points;
}

std::vector<Index> addresses_of(std::span<const SurfacePoint> points, const Space& space) {
  std::vector<Index> addresses;
  for (const SurfacePoint& at : points) addresses.push_back(space.address(at.place));
  return addresses;
}

std::vector<Index> distinct(std::vector<Index> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::size_t place_among(const std::vector<Index>& sorted, Index value) {
  return static_cast<std::size_t>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

// A pressure that varies over its face is used as it is given.
bool is_hydrostatic(const Face& face) {
  return face.type == FaceType::outflow &&
         face.hydrostatic.value_or(!face.pressure.front().varies_in_space());
}

bool has_force_along(const Flow& flow, std::size_t axis) {
  return flow.buoyancy.value_or(Point{})[axis] != 0 ||
         (!flow.force.empty() && flow.force[axis] != Formula());
}

}  // namespace

PointForces::PointForces(const Flow& flow, const Space& space, const RankMesh& mesh,
                         const std::function<bool(const SurfacePoint&)>& includes)
    : points(points_where(mesh, includes)),
      flow_(flow),
      nodes_(mesh.nodes),
      scalars_(space.device(), addresses_of(points, space)) {}

std::optional<std::vector<Point>> PointForces::if_changed(std::span<const ForceLevel> levels,
                                                          const Field& scalar) {
  const bool is_steady = !varies_in_time(flow_.force);
  if (std::exchange(is_known_, true) && is_steady && !flow_.buoyancy) return std::nullopt;
  const ForceLevel only{levels.front().time, 1};
  std::vector<Point> forces(points.size());
  if (flow_.buoyancy && !points.empty()) {
    std::ranges::transform(scalars_.taken_from(scalar), forces.begin(),
                           [buoyancy = *flow_.buoyancy](double s) { return s * buoyancy; });
  }
  for (const auto [time, weight] : is_steady ? std::span(&only, 1) : levels) {
    for (std::size_t k = 0; k < points.size(); ++k) {
      for (std::size_t c = 0; c < flow_.force.size(); ++c)
        forces[k][c] += weight * flow_.force[c](nodes_.node_position(points[k].place), time);
    }
  }
  return forces;
}

SymmetryForce::SymmetryForce(const Flow& flow, const Space& space, const RankMesh& mesh)
    : forces_(flow, space, mesh,
              [&](const SurfacePoint& at) {
                return flow.faces[at.face].type == FaceType::symmetry &&
                       has_force_along(flow, nearest_axis(at.area));
              }),
      addresses_(distinct(addresses_of(forces_.points, space))),
      fluxes_(space.device(), addresses_),
      space_(space) {}

void SymmetryForce::add_to(Field& source, std::span<const ForceLevel> levels, const Field& scalar) {
  if (addresses_.empty()) return;
  if (const auto forces = forces_.if_changed(levels, scalar)) {
    std::vector<double> fluxes(addresses_.size());
    for (auto force = forces->begin(); const SurfacePoint& at : forces_.points)
      fluxes[place_among(addresses_, space_.address(at.place))] += dot(at.area, *force++);
    fluxes_.set(fluxes);
  }
  fluxes_.put_into(source, true);
}

bool Hydrostatics::is_needed(const Flow& flow) {
  return (flow.buoyancy || !flow.force.empty()) && std::ranges::any_of(flow.faces, is_hydrostatic);
}

template <class T>
std::vector<T> Hydrostatics::gathered(const std::vector<T>& own) const {
  const std::vector<T> all = world_.gather(own);
  std::vector<T> ordered(all.size());
  std::ranges::transform(order_, ordered.begin(), [&](std::size_t place) { return all[place]; });
  return ordered;
}

Hydrostatics::Hydrostatics(const Flow& flow, const Space& space, const RankMesh& mesh)
    : density_(flow.velocity.density),
      world_(space.world()),
      forces_(flow, space, mesh,
              [&](const SurfacePoint& at) { return is_hydrostatic(flow.faces[at.face]); }) {
  const Nodes& nodes = mesh.nodes;
  const auto node_of = [&](ElementPoint at) { return nodes.global_index(nodes.first_copy(at)); };
  std::vector<Index> elements, own_nodes;
  std::vector<Point> positions;
  for (const SurfacePoint& at : forces_.points) {
    elements.push_back(nodes.topology().element(at.place.element).number);
    own_nodes.push_back(node_of(at.place));
    positions.push_back(nodes.position(at.place));
  }
  elements = world_.gather(elements);
  order_.resize(elements.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t k) { return std::pair(elements[k], k); });

  const std::vector<Index> point_nodes = gathered(own_nodes), all_nodes = distinct(point_nodes);
  std::vector<int> numbers(point_nodes.size());
  std::ranges::transform(point_nodes, numbers.begin(), [&](Index node) {
    return static_cast<int>(place_among(all_nodes, node));
  });
  potential_ = std::make_unique<SurfacePotential>(nodes.basis(), gathered(positions), numbers);

  const FaceMask outflows = pressure_masks(mesh, flow.faces).front();
  std::vector<Index> addresses;
  nodes.for_each_point([&](ElementPoint at) {
    const Face* face = face_at(outflows, flow.faces, at, nodes.degree());
    if (face == nullptr || !is_hydrostatic(*face)) return;
    addresses.push_back(space.address(at));
    nodes_.push_back(place_among(all_nodes, node_of(at)));
  });
  pressures_ = std::make_unique<FieldPoints>(space.device(), addresses);
}

void Hydrostatics::add_to(Field& pressure, std::span<const ForceLevel> levels,
                          const Field& scalar) {
  if (const auto forces = forces_.if_changed(levels, scalar)) {
    const std::vector<double> potentials = potential_->of(gathered(*forces));
    std::vector<double> pressures(nodes_.size());
    std::ranges::transform(nodes_, pressures.begin(),
                           [&](std::size_t node) { return density_ * potentials[node]; });
    pressures_->set(pressures);
  }
  pressures_->put_into(pressure, true);
}

}  // namespace tercet::bdf

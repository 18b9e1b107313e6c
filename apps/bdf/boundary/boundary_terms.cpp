#include "apps/bdf/boundary/boundary_terms.h"

#include <utility>

#include "common/device/launch.h"
#include "modules/bdf_boundaries.h"

namespace tercet::bdf {

PlacedValues::PlacedValues(const Space& space, FaceValues its_values)
    : values(std::move(its_values)), device_(space.device()) {
  std::vector<Index> addresses(values.slots().size());
  for (const auto& [slot, place] : values.slots()) {
    const auto [element, point, component] = slot;
    addresses[place] = component * space.layout().stride + space.address({element, point});
  }
  addresses_ = {device_, addresses};
  numbers_ = {device_, addresses_.size()};
}

void PlacedValues::put(Field& field, double time, bool add) {
  if (!std::exchange(is_placed_, true) || values.varies_in_time()) numbers_.write(values.at(time));
  launch<put_values>(device_, teams_sharing(device_, addresses_.size()), addresses_.size(),
                     add ? 1 : 0, addresses_, numbers_, field);
}

NormalFlux::NormalFlux(const Space& space, const RankMesh& mesh, std::span<const Face> faces,
                       FaceType type)
    : space_(space) {
  std::map<int, Point> sums;
  for (const SurfacePoint& at : mesh.surface) {
    if (faces[at.face].type != type) continue;
    Point& sum = sums[space.address(at.place)];
    sum = sum + at.area;
  }
  std::vector<int> addresses;
  std::vector<double> areas;
  for (const auto& [address, area] : sums) {
    addresses.push_back(address);
    std::ranges::copy(area, std::back_inserter(areas));
  }
  addresses_ = {space.device(), addresses};
  areas_ = {space.device(), areas};
}

void NormalFlux::subtract(double factor, const Field& field, Field& source) const {
  const Index count = addresses_.size();
  launch<subtract_wall_flux>(space_.device(), teams_sharing(space_.device(), count),
                             space_.layout(), count, factor, addresses_, areas_, field, source);
}

Outflow::Outflow(Space& space, const RankMesh& mesh, std::span<const Face> faces, double density)
    : space_(space),
      density_(density),
      given_(space, FaceValues::given(mesh, space.world(), faces, pressure_masks(mesh, faces),
                                      &Face::pressure)) {
  if (std::ranges::any_of(faces, [](const Face& face) { return face.backflow_speed.has_value(); }))
    find_backflow_points(mesh, faces);
}

void Outflow::find_backflow_points(const RankMesh& mesh, std::span<const Face> faces) {
  const Nodes& nodes = mesh.nodes;
  std::array<std::vector<double>, 3> areas;  // gs(nA)
  Field field = space_.zeros();
  for (std::size_t c = 0; c < 3; ++c) {
    areas[c].resize(nodes.place({nodes.elements(), 0}));
    for (const SurfacePoint& at : mesh.surface) {
      if (faces[at.face].type == FaceType::outflow) areas[c][nodes.place(at.place)] += at.area[c];
    }
    space_.upload(areas[c], field);
    space_.sum_copies(field);
    areas[c] = space_.download(field);
  }
  const FaceMask outflows = pressure_masks(mesh, faces).front();
  const std::vector<FaceMask> walls = velocity_masks(mesh, faces);
  std::vector<int> addresses, given_components;
  std::vector<double> normals;
  nodes.for_each_point([&](ElementPoint at) {
    const Face* face = face_at(outflows, faces, at, nodes.degree());
    if (face == nullptr || !face->backflow_speed) return;
    addresses.push_back(space_.address(at));
    int& bits = given_components.emplace_back();
    for (std::size_t c = 0; c < 3; ++c) bits |= walls[c].covers(at, nodes.degree()) ? 1 << c : 0;
    const std::size_t place = nodes.place(at);
    const Point area{areas[0][place], areas[1][place], areas[2][place]};
    std::ranges::copy(1 / (norm(area) * *face->backflow_speed) * area, std::back_inserter(normals));
  });
  addresses_ = {space_.device(), addresses};
  given_components_ = {space_.device(), given_components};
  normals_ = {space_.device(), normals};
}

double Outflow::range_at(double time) {
  if (range_ && !given_.values.varies_in_time()) return *range_;
  double greatest = -HUGE_VAL, least = HUGE_VAL;
  for (const double value : given_.values.at(time)) {
    greatest = std::max(greatest, value);
    least = std::min(least, value);
  }
  greatest = space_.world().max(greatest);
  least = -space_.world().max(-least);
  return range_.emplace(greatest - least + 1e-12 * std::abs(greatest));
}

void Outflow::impose(double time, const Field& velocity, const Field& last_velocity,
                     Field& pressure) {
  given_.write_into(pressure, time);
  const Index count = addresses_.size();
  launch<subtract_backflow>(space_.device(), teams_sharing(space_.device(), count), space_.layout(),
                            count, density_, addresses_, given_components_, normals_, velocity,
                            last_velocity, pressure);
}

}  // namespace tercet::bdf

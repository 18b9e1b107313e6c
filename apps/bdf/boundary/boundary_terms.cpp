#include "apps/bdf/boundary/boundary_terms.h"

#include <utility>

#include "common/device/launch.h"
#include "modules/bdf_boundaries.h"
#include "modules/bdf_measurements.h"

namespace tercet::bdf {
namespace {

std::vector<Index> addresses_of(const FaceValues& values, const Space& space) {
  std::vector<Index> addresses(values.slots().size());
  for (const auto& [slot, place] : values.slots()) {
    const auto [element, point, component] = slot;
    addresses[place] = component * space.layout().stride + space.address({element, point});
  }
  return addresses;
}

}  // namespace

void FieldPoints::put_into(Field& field, bool add) {
  launch<put_values>(device_, teams_sharing(device_, addresses_.size()), addresses_.size(),
                     add ? 1 : 0, addresses_, numbers_, field);
}

std::vector<double> FieldPoints::taken_from(const Field& field) {
  launch<take_values>(device_, teams_sharing(device_, addresses_.size()), addresses_.size(),
                      addresses_, field, numbers_);
  return numbers_.to_vector();
}

PlacedValues::PlacedValues(const Space& space, FaceValues its_values)
    : values(std::move(its_values)), points_(space.device(), addresses_of(values, space)) {}

void PlacedValues::put(Field& field, double time, bool add) {
  if (!std::exchange(is_placed_, true) || values.varies_in_time()) points_.set(values.at(time));
  points_.put_into(field, add);
}

NormalFlux::NormalFlux(Space& space, const RankMesh& mesh,
                       const std::function<bool(std::size_t)>& includes)
    : space_(space), derivative_(space.device(), space.basis().derivative.values()) {
  std::map<int, Point> sums;
  for (const SurfacePoint& at : mesh.surface) {
    if (!includes(at.face)) continue;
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
  areas_ = space.array_of(areas);
  terms_ = {space.device(), 2 * addresses_.size()};
}

void NormalFlux::subtract(double factor, const Field& field, Field& source) const {
  const Index count = addresses_.size();
  launch<subtract_wall_flux>(space_.device(), teams_sharing(space_.device(), count),
                             space_.layout(), count, factor, addresses_, areas_, field, source);
}

void NormalFlux::cancel_entering(const Geometry& geometry, const Field& velocity,
                                 Field& terms) const {
  const Index count = addresses_.size();
  const FaceMetricsOf<AnyReal> face{.count = count,
                                    .n = space_.basis().size(),
                                    .addresses = addresses_,
                                    .areas = areas_,
                                    .derivative = derivative_,
                                    .cofactors = geometry.cofactors,
                                    .inverse_jacobian = geometry.inverse_jacobian};
  launch<cancel_entering_convection>(space_.device(), teams_sharing(space_.device(), count),
                                     space_.layout(), face, geometry.mass, velocity, terms);
}

std::vector<double> NormalFlux::totals(const Field& field) {
  const Index count = addresses_.size();
  launch<measure_flux>(space_.device(), teams_sharing(space_.device(), count), space_.layout(),
                       count, addresses_, areas_, field, terms_);
  return space_.reducer().sums(terms_, 2);
}

}  // namespace tercet::bdf

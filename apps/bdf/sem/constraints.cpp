#include "apps/bdf/sem/constraints.h"

#include "common/device/launch.h"
#include "modules/bdf_boundaries.h"

namespace tercet::bdf {

Constraints::Constraints(Space& its_space, const Geometry& its_geometry,
                         std::span<const FaceMask> masks, Norm norm)
    : space(its_space),
      geometry(its_geometry),
      components(static_cast<int>(masks.size())),
      weights(space.zeros()) {
  const Nodes& nodes = space.nodes();
  std::vector<double> values = space.download(geometry.share);
  if (norm == Norm::per_mass)
    std::ranges::transform(values, space.download(geometry.inverse_mass), values.begin(),
                           std::multiplies());
  std::vector<Index> cleared;
  Index given = 0;
  nodes.for_each_point([&](ElementPoint at) {
    const auto covers = [&](const FaceMask& mask) { return mask.covers(at, nodes.degree()); };
    const Index count = std::ranges::count_if(masks, covers);
    given += count;
    if (count == components) values[nodes.place(at)] = 0;
    if (count == 0 || (count == components && norm == Norm::per_mass)) return;
    for (Index address = space.address(at); const FaceMask& mask : masks) {
      if (covers(mask)) cleared.push_back(address);
      address += space.layout().stride;
    }
  });
  space.upload(values, weights);
  space.world().sum({&given, 1});
  is_free = given == 0;
  cleared_ = {space.device(), cleared};
}

void Constraints::clear(Field& field) const {
  launch<clear_values>(space.device(), teams_sharing(space.device(), cleared_.size()),
                       cleared_.size(), cleared_, field);
}

}  // namespace tercet::bdf

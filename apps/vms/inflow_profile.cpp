#include "apps/vms/inflow_profile.h"

#include <fmt/format.h>

#include "apps/vms/developed_flow.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::vms {

std::vector<Point> inflow_profile(const FacePatch& patch, const Face& face) {
  const auto refuse_inlet = [&](std::string_view cause) {
    throw SharedError(ExitStatus::bad_input, fmt::format("{}: the inlet {} {}", face.origin.text,
                                                         quote(face.name), cause));
  };
  const std::vector<double> off_rim = patch.off_rim();
  if (patch.world().max(static_cast<double>(std::ranges::count(off_rim, 1.0))) == 0)
    refuse_inlet("has no node off its rim: refine the mesh there");
  Point total{};
  for (std::size_t d = 0; d < 3; ++d)
    total[d] = patch.sum([&](const Facet& facet, std::size_t /*term*/) { return facet.area[d]; });
  if (norm(total) < 0.1 * patch.area())
    refuse_inlet("has no mean direction: give each opening a face of its own");

  const std::vector<double> phi =
      face.profile == Profile::plug ? off_rim : developed_flow(patch, off_rim);
  const auto flux_at_corner = [&](const Facet& facet, std::size_t a) {
    return phi[facet.nodes[a]] * dot(facet.area, total) / 3;
  };
  const double flux = patch.sum(flux_at_corner, 3);
  std::vector<Point> velocities;
  velocities.reserve(phi.size());
  for (const double value : phi) velocities.push_back(-value / flux * total);
  return velocities;
}

}  // namespace tercet::vms

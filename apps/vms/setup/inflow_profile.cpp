#include "apps/vms/setup/inflow_profile.h"

#include <fmt/format.h>

#include "apps/vms/setup/developed_flow.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "kernels/vms/face_types.h"

namespace tercet::vms {

InflowProfile inflow_profile(const FacePatch& patch, const Face& face, const Problem& problem,
                             const std::set<int>& sliding) {
  const auto refuse_inlet = [&](std::string_view cause) {
    throw SharedError(ExitStatus::bad_input, fmt::format("{}: the inlet {} {}", face.origin.text,
                                                         quote(face.name), cause));
  };
  std::vector<double> off_rim = patch.off_rim();
  for (std::size_t node = 0; node < off_rim.size(); ++node) {
    if (sliding.contains(patch.part_node(node))) off_rim[node] = 1;
  }
  off_rim = patch.from_owners(off_rim);
  const auto is_anywhere = [&](double value) {
    return patch.world().max(static_cast<double>(std::ranges::count(off_rim, value))) > 0;
  };
  if (!is_anywhere(1)) refuse_inlet("has no node off its rim: refine the mesh there");
  Point total{};
  for (std::size_t d = 0; d < 3; ++d)
    total[d] = patch.sum([&](const Facet& facet) { return facet.area[d]; });
  if (norm(total) < 0.1 * patch.area())
    refuse_inlet("has no mean direction: give each opening a face of its own");

  std::vector<double> frequencies;
  if (face.profile == Profile::womersley) {
    const Harmonics cycle{.period = problem.period, .amplitudes = {}};
    for (std::size_t k = 1; k <= WOMERSLEY_HARMONICS; ++k)
      frequencies.push_back(cycle.frequency(k) / problem.fluid.viscosity);
  }
  // Without a rim, every developed flow is a plug.
  const std::vector<FaceFlow> flows =
      face.profile != Profile::plug && is_anywhere(0)
          ? developed_flows(patch, off_rim, frequencies)
          : std::vector<FaceFlow>{FaceFlow(off_rim.begin(), off_rim.end())};
  const auto flux_of = [&](const auto& value_at) {
    return patch.sum([&](const Facet& facet) {
      const auto [a, b, c] = facet.nodes;
      return (value_at(a) + value_at(b) + value_at(c)) * dot(facet.area, total) / 3;
    });
  };

  InflowProfile profile{.direction = total, .steady = {}, .oscillating = {}};
  const double steady_flux = flux_of([&](std::size_t node) { return flows[0][node].real(); });
  for (const std::complex<double> value : flows[0])
    profile.steady.push_back(-value.real() / steady_flux);
  for (const FaceFlow& flow : std::span(flows).subspan(1)) {
    const std::complex<double> flux{flux_of([&](std::size_t node) { return flow[node].real(); }),
                                    flux_of([&](std::size_t node) { return flow[node].imag(); })};
    std::vector<double> real(flow.size()), imaginary(flow.size());
    for (std::size_t node = 0; node < flow.size(); ++node) {
      const std::complex<double> difference = -flow[node] / flux - profile.steady[node];
      real[node] = difference.real();
      imaginary[node] = difference.imag();
    }
    profile.oscillating.insert(profile.oscillating.end(), {real, imaginary});
  }
  return profile;
}

}  // namespace tercet::vms

#include "common/mesh/wall_flux.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/reduce/host_sums.h"

namespace tercet {

void WallFlux::add(Point area, Point velocity) {
  const double outward = dot(area, velocity);
  (outward > 0 ? out : in) += std::abs(outward);
  scale += norm(area) * norm(velocity);
}

void sum_over_ranks(std::span<WallFlux> fluxes, const Communicator& world) {
  HostSums sums(3 * fluxes.size());
  for (std::size_t k = 0; const WallFlux& flux : fluxes) {
    for (const double term : {flux.in, flux.out, flux.scale}) sums.add(k++, term);
  }
  const std::vector<double> all = std::move(sums).over_all_ranks(world);
  for (std::size_t k = 0; k < fluxes.size(); ++k)
    fluxes[k] = {all[3 * k], all[3 * k + 1], all[3 * k + 2]};
}

void FluxBalance::add(const WallFlux& flux, double time) {
  largest_flow_ = std::max({largest_flow_, flux.in, flux.out});
  largest_scale_ = std::max(largest_scale_, flux.scale);
  if (std::abs(flux.in - flux.out) <= std::abs(worst_.in - worst_.out)) return;
  worst_ = flux;
  worst_time_ = time;
}

bool FluxBalance::is_upset() const {
  const double net = std::abs(worst_.in - worst_.out);
  return net > 0.02 * largest_flow_ && net > WallFlux::seepage * largest_scale_;
}

std::string FluxBalance::describe() const {
  return fmt::format("let in {:.4g} and let out {:.4g} at t = {:.4g}", worst_.in, worst_.out,
                     worst_time_);
}

}  // namespace tercet

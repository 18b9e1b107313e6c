#include "apps/bdf/flow/forcing.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

Forcing::Forcing(const Flow& flow, Space& space, const Geometry& geometry)
    : flow_(flow),
      space_(space),
      geometry_(geometry),
      varies_in_time_(std::ranges::any_of(flow.force, &Formula::varies_in_time)),
      force_(space.zeros(static_cast<int>(flow.force.size()))) {}

void Forcing::add_to(double time, const Field& scalar, Field& terms) {
  if (flow_.buoyancy) add_uniform_load(space_, geometry_.mass, *flow_.buoyancy, scalar, terms);
  if (flow_.force.empty()) return;
  if (!time_ || (varies_in_time_ && time_ != time)) space_.evaluate(flow_.force, time, force_);
  time_ = time;
  launch<add_force>(space_.device(), space_.groups(), space_.layout(), geometry_.mass, force_,
                    terms);
}

double Forcing::coming_acceleration(double time, double dt, bool is_first, Field& spare) {
  if (flow_.force.empty() || !(is_first || varies_in_time_)) return 0;
  const auto peaks_of = [&](const Field& force) {
    Point peaks{};
    for (int c = 0; double& peak : peaks)
      peak = moments_of(space_, geometry_.mass, force, c++).largest;
    return peaks;
  };
  const Point answered = is_first ? Point{} : peaks_of(force_);
  double largest = 0;
  for (const double fraction : step_fractions) {
    if (varies_in_time_) space_.evaluate(flow_.force, time + fraction * dt, spare);
    largest =
        std::max(largest, std::ranges::max(peaks_of(varies_in_time_ ? spare : force_) - answered));
  }
  return largest;
}

}  // namespace tercet::bdf

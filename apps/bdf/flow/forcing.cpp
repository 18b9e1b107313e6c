#include "apps/bdf/flow/forcing.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

Forcing::Forcing(const Flow& flow, Space& space, const Geometry& geometry)
    : flow_(flow),
      space_(space),
      geometry_(geometry),
      varies_in_time_(varies_in_time(flow.force)),
      force_(space.zeros(fields(flow))) {}

void Forcing::add_to(double time, const Field& scalar, Field& terms) {
  if (flow_.buoyancy) add_uniform_load(space_, geometry_.mass, *flow_.buoyancy, scalar, terms);
  if (flow_.force.empty()) return;
  if (force_.size() == 0) {
    Point uniform{};
    space_.world().together([&] {
      for (std::size_t c = 0; c < 3; ++c) uniform[c] = flow_.force[c]({}, time);
    });
    return add_uniform_load(space_, geometry_.mass, uniform, {}, terms);
  }
  if (!time_ || (varies_in_time_ && time_ != time)) space_.evaluate(flow_.force, time, force_);
  time_ = time;
  launch<add_force>(space_.device(), space_.groups(), space_.layout(), geometry_.mass, force_,
                    terms);
}

}  // namespace tercet::bdf

#include "apps/bdf/solvers/multigrid/level_fields.h"
#include "common/device/launch.h"
#include "modules/bdf_precision.h"

namespace tercet::bdf {

void narrow_into(const Space& space, const Field& field, LevelFields& level) {
  launch<narrow_field>(space.device(), space.groups(), space.layout(), field, level.residual);
}

void widen_from(const Space& space, const LevelFields& level, Field& field) {
  launch<widen_field>(space.device(), space.groups(), space.layout(), level.weights,
                      level.direction, field);
}

}  // namespace tercet::bdf

#include "apps/bdf/solvers/multigrid/level_fields.h"

#include "common/device/launch.h"
#include "modules/bdf_precision.h"
#include "modules/bdf_transfers.h"

namespace tercet::bdf {

LevelFields::LevelFields(Space& its_space, const FaceMask& mask)
    : space(its_space), weights(space.zeros()), residual(space.zeros()), direction(space.zeros()) {
  const Nodes& nodes = space.nodes();
  std::vector<double> values(nodes.place({nodes.elements(), 0}), 1);
  space.upload(values, weights);
  space.sum_copies(weights);
  values = space.download(weights);
  nodes.for_each_point([&](ElementPoint at) {
    const bool is_masked = mask.covers(at, nodes.degree());
    has_mask |= is_masked;
    double& value = values[nodes.place(at)];
    value = is_masked ? 0 : 1 / value;
  });
  space.upload(values, weights);
}

Transfer::Transfer(LevelFields& fine, LevelFields& coarse) : fine_(fine), coarse_(coarse) {
  const Matrix up = coarse.space.basis().interpolation(fine.space.basis().nodes);
  const Matrix down(up.columns(), up.rows(), [&](int r, int c) { return up(c, r); });
  up_ = fine.space.array_of(up.values());
  down_ = fine.space.array_of(down.values());
  const Index f = up.rows(), c = up.columns();
  teams_ = fine.space.groups_with(2 * f * f * f, f * f);
  // The fma of three passes, for each element. There are as many in either direction.
  teams_.points = teams_.count * fine.space.width() * f * c * (f * f + f * c + c * c);
}

void Transfer::restrict_residual() {
  launch<change_degree>(fine_.space.device(), teams_, coarse_.space.basis().size(),
                        fine_.space.basis().size(), down_, Field(), fine_.residual, coarse_.weights,
                        coarse_.residual);
  coarse_.space.sum_copies(coarse_.residual);
}

void Transfer::prolong() {
  launch<change_degree>(fine_.space.device(), teams_, fine_.space.basis().size(),
                        coarse_.space.basis().size(), up_, coarse_.weights, coarse_.direction,
                        Field(), fine_.direction);
}

void narrow_into(const Space& space, const Field& field, LevelFields& level) {
  launch<narrow_field>(space.device(), space.groups(), space.layout(), field, level.residual);
}

void widen_from(const Space& space, const LevelFields& level, Field& field) {
  launch<widen_field>(space.device(), space.groups(), space.layout(), level.weights,
                      level.direction, field);
}

}  // namespace tercet::bdf

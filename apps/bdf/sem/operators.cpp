#include "apps/bdf/sem/operators.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_plain.h"

namespace tercet::bdf {

Operators::Operators(Device& device, const Communicator& world, const Nodes& nodes, Method method)
    : ElementMatrices(device, world, nodes, method, Geometry::Use::flow, 1),
      three_gradients_(is_plain_ ? Plan() : space_.plan_gradients(3)),
      inverse_spacing_(space_.array_of(nodes.basis().inverse_spacings())),
      interpolations_(device, method.precision, nodes.basis().interpolation_table()) {
  if (!is_plain_) return;
  const Dealiasing matrices = nodes.basis().dealiasing();
  raise_ = space_.array_of(matrices.raise.values());
  raise_derivative_ = space_.array_of(matrices.raise_derivative.values());
  lower_ = space_.array_of(matrices.lower.values());
}

Plan Operators::plan_plain_dealiasing() {
  constexpr Index teams_per_unit = 2;
  const Index fine = BDF_FINE(space_.basis().size());
  Teams teams = space_.groups();
  teams.count = std::min(teams.count, teams_per_unit * space_.device().shape().units);
  fine_grids_ = {space_.device(), space_.precision(),
                 teams.count * FINE_GRIDS * fine * fine * fine * space_.width()};
  return {teams, space_.layout()};
}

Plan Operators::plan_dealiasing() {
  Device& device = space_.device();
  const DeviceShape& shape = device.shape();
  const int n = space_.basis().size(), fine = BDF_FINE(n);
  const bool holds_lines = shape.many_lanes && BDF_HOLDS_FINE_LINES(n);
  const Index fields = shape.many_lanes ? 1 : 4;
  const auto packs_for = [&](int slab) {
    const Index in_hand = shape.many_lanes ? 0 : 2 * fine;  // see convection_packs.h
    return fields * BDF_RAISED_PACKS(n, holds_lines ? fine : slab, space_.width()) + in_hand;
  };
  Plan chosen = space_.plan(fine, packs_for);
  Teams& teams = chosen.teams;
  // For the profile: an affine element raises 3 fields for its speeds, not 12, which saves 30%.
  if (space_.layout().is_affine != 0) teams.points = teams.points * 7 / 10;
  if (holds_lines) {
    teams.size = static_cast<int>(round_up(fine * fine, shape.warp));
    teams.is_size_fixed = true;
    return chosen;
  }
  const KernelId kernel{tuned_, kernel_id<bdf::convect>().index};
  const int resident =
      device.resident_teams(kernel, device.team_size(kernel, teams.size), teams.scratch);
  teams.count = std::min(teams.count, Index{shape.units} * resident);
  const Index arrays = shape.many_lanes ? 4 : 3;
  fine_grids_ = {device, space_.precision(),
                 teams.count * arrays * fine * fine * fine * space_.width()};
  return chosen;
}

double Operators::convect(bool dealias, const Field& velocity, const Field& scalar,
                          Field& velocity_terms, Field& scalar_terms) {
  Device& device = space_.device();
  const ConvectionOf<AnyReal> flow{.fields = scalar.size() > 0 ? 4 : 3,
                                   .weights = geometry_.weights,
                                   .inverse_spacing = inverse_spacing_,
                                   .cofactors = geometry_.cofactors,
                                   .inverse_jacobian = geometry_.inverse_jacobian,
                                   .velocity = velocity,
                                   .scalar = scalar,
                                   .velocity_terms = velocity_terms,
                                   .scalar_terms = scalar_terms,
                                   .rates = space_.element_maxima()};
  if (!dealias && is_plain_) {
    launch<plain_convect_at_nodes>(device, space_.groups(), space_.layout(), plain_basis(), flow);
  } else if (!dealias) {
    launch<convect_at_nodes>(device, tuned_, one_gradient_.teams, one_gradient_.layout,
                             derivatives_, flow);
  } else if (is_plain_) {
    if (!dealiasing_) dealiasing_ = plan_plain_dealiasing();
    const int n = space_.basis().size();
    const FineGridOf<AnyReal> fine{.n = n,
                                   .m = BDF_FINE(n),
                                   .raise = raise_,
                                   .raise_derivative = raise_derivative_,
                                   .lower = lower_,
                                   .grids = fine_grids_};
    launch<plain_convect>(device, with_work(dealiasing_->teams, flow.fields), space_.layout(), fine,
                          flow);
  } else {
    if (!dealiasing_) dealiasing_ = plan_dealiasing();
    launch<bdf::convect>(device, tuned_, with_work(dealiasing_->teams, flow.fields),
                         dealiasing_->layout, interpolations_, flow, fine_grids_);
  }
  return space_.largest();
}

void Operators::averaged_curl(double factor, const Field& field, double load_factor,
                              const Field& load, Field& result) {
  const CurlOf<AnyReal> op{.factor = factor,
                           .load_factor = load_factor,
                           .weights = geometry_.weights,
                           .cofactors = geometry_.cofactors,
                           .inverse_mass = geometry_.inverse_mass,
                           .field = field,
                           .load = load,
                           .result = result};
  if (is_plain_) {
    launch<plain_curl>(space_.device(), space_.groups(), space_.layout(), plain_basis(), op);
  } else {
    launch<curl>(space_.device(), tuned_, three_gradients_.teams, three_gradients_.layout,
                 derivatives_, op);
  }
  space_.sum_copies(result, 3);
}

void Operators::pressure_source(double density, const Field& acceleration, const Field& pressure,
                                Field& result) {
  const PressureSourceOf<AnyReal> op{.inverse_density = 1 / density,
                                     .weights = geometry_.weights,
                                     .cofactors = geometry_.cofactors,
                                     .inverse_jacobian = geometry_.inverse_jacobian,
                                     .acceleration = acceleration,
                                     .pressure = pressure,
                                     .result = result};
  if (is_plain_) {
    launch<plain_pressure_source>(space_.device(), space_.groups(), space_.layout(), plain_basis(),
                                  op, fluxes_);
  } else {
    launch<bdf::pressure_source>(space_.device(), tuned_, one_gradient_.teams, one_gradient_.layout,
                                 derivatives_, op);
  }
}

void Operators::subtract_gradient(const Field& pressure, Field& load) {
  const GradientOf<AnyReal> op{.weights = geometry_.weights,
                               .cofactors = geometry_.cofactors,
                               .pressure = pressure,
                               .load = load};
  if (is_plain_) {
    launch<plain_subtract_gradient>(space_.device(), space_.groups(), space_.layout(),
                                    plain_basis(), op);
  } else {
    launch<bdf::subtract_gradient>(space_.device(), tuned_, one_gradient_.teams,
                                   one_gradient_.layout, derivatives_, op);
  }
}

}  // namespace tercet::bdf

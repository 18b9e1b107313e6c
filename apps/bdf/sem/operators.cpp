#include "apps/bdf/sem/operators.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_boundaries_module.h"
#include "modules/bdf_conjugate_gradients.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_history_module.h"
#include "modules/bdf_plain.h"
#include "modules/bdf_vectors_module.h"
#include "modules/gather_module.h"

namespace tercet::bdf {

Operators::Operators(Device& device, const Communicator& world, const Nodes& nodes, Kernels kernels)
    : space_(device, world, nodes),
      is_plain_(kernels == Kernels::plain),
      tuned_(bdf_elements_variant(nodes.degree())),
      one_gradient_(is_plain_ ? Plan() : space_.plan_gradients(1)),
      three_gradients_(is_plain_ ? Plan() : space_.plan_gradients(3)),
      geometry_(space_),
      weights_(device, nodes.basis().point_weights()),
      inverse_spacing_(device, nodes.basis().inverse_spacings()),
      derivatives_(device, nodes.basis().derivative_table()),
      interpolations_(device, nodes.basis().interpolation_table()) {
  if (!is_plain_) return;
  const Dealiasing matrices = nodes.basis().dealiasing();
  derivative_ = {device, nodes.basis().derivative.values()};
  raise_ = {device, matrices.raise.values()};
  raise_derivative_ = {device, matrices.raise_derivative.values()};
  lower_ = {device, matrices.lower.values()};
  fluxes_ = space_.zeros(3);
}

std::vector<const KernelModule*> Operators::modules(int degree, Kernels kernels) {
  const ModuleGetter elements =
      kernels == Kernels::plain ? bdf_plain_module : bdf_elements_variant(degree);
  return {&elements(),
          &bdf_history_module(),
          &bdf_vectors_module(),
          &bdf_conjugate_gradients_module(),
          &bdf_boundaries_module(),
          &gather_module()};
}

auto Operators::terms_of(Helmholtz h, int components) const {
  return HelmholtzTermsOf<double>{.components = components,
                                  .h1 = h.h1,
                                  .h2 = h.h2,
                                  .stiffness = geometry_.stiffness,
                                  .mass = h.h2 != 0 ? geometry_.mass : none_};
}

auto Operators::plain_basis() const {
  return PlainBasisOf<double>{.n = space_.basis().size(), .derivative = derivative_};
}

Plan Operators::plan_plain_dealiasing() {
  constexpr Index teams_per_unit = 2;
  const Index fine = BDF_FINE(space_.basis().size());
  Teams teams = space_.groups();
  teams.count = std::min(teams.count, teams_per_unit * space_.device().shape().units);
  fine_grids_ = {space_.device(), teams.count * FINE_GRIDS * fine * fine * fine * space_.width()};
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
    return fields * BDF_RAISED_PACKS(n, holds_lines ? fine : slab, shape.pack_width) + in_hand;
  };
  Plan chosen = space_.plan(fine, packs_for);
  Teams& teams = chosen.teams;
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
  fine_grids_ = {device, teams.count * arrays * fine * fine * fine * shape.pack_width};
  return chosen;
}

Teams Operators::helmholtz_teams(int components) const {
  Teams teams = with_work(one_gradient_.teams, components);
  teams.count *= teams_per_group(components);
  return teams;
}

double Operators::convect(bool dealias, const Field& velocity, const Field& scalar,
                          Field& velocity_terms, Field& scalar_terms) {
  Device& device = space_.device();
  const ConvectionOf<double> flow{.fields = scalar.size() > 0 ? 4 : 3,
                                  .weights = weights_,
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
    const FineGridOf<double> fine{.n = n,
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
  const CurlOf<double> op{.factor = factor,
                          .load_factor = load_factor,
                          .weights = weights_,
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
  const PressureSourceOf<double> op{.inverse_density = 1 / density,
                                    .weights = weights_,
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
  const GradientOf<double> op{
      .weights = weights_, .cofactors = geometry_.cofactors, .pressure = pressure, .load = load};
  if (is_plain_) {
    launch<plain_subtract_gradient>(space_.device(), space_.groups(), space_.layout(),
                                    plain_basis(), op);
  } else {
    launch<bdf::subtract_gradient>(space_.device(), tuned_, one_gradient_.teams,
                                   one_gradient_.layout, derivatives_, op);
  }
}

void Operators::subtract_helmholtz(Helmholtz h, int components, const Field& field, Field& load) {
  const auto minus_h = terms_of({-h.h1, -h.h2}, components);
  if (is_plain_) {
    launch<plain_helmholtz>(space_.device(), space_.groups_of(components), space_.layout(),
                            plain_basis(), minus_h, /*keep=*/1.0, Halt(), field, fluxes_, load);
  } else {
    launch<helmholtz_residual>(space_.device(), tuned_, helmholtz_teams(components),
                               one_gradient_.layout, derivatives_, minus_h, field, load);
  }
}

const Buffer<double>& Operators::apply(Helmholtz h, int components, const Field& field,
                                       Field& image, const Halt& halt) {
  Device& device = space_.device();
  Buffer<double>& energies = space_.element_sums(teams_per_group(components));
  if (is_plain_) {
    const Teams teams = space_.groups_of(components);
    launch<plain_helmholtz>(device, teams, space_.layout(), plain_basis(), terms_of(h, components),
                            /*keep=*/0.0, halt, field, fluxes_, image);
    launch<plain_energies>(device, teams, space_.layout(), components, field, image, energies);
  } else {
    launch<helmholtz>(device, tuned_, helmholtz_teams(components), one_gradient_.layout,
                      derivatives_, terms_of(h, components), halt, field, image, energies);
  }
  space_.sum_copies(image, components, halt);
  return energies;
}

const Buffer<double>& Operators::turn_and_apply(Helmholtz h, int components, const Search& search,
                                                const Halt& halt) {
  Device& device = space_.device();
  if (is_plain_ || device.shape().pack_width == 1) {
    launch<cg_direction>(device, space_.groups_of(components), space_.layout(), components,
                         search.state, search.image, search.direction, search.solution);
    return apply(h, components, search.direction, search.image, halt);
  }
  Buffer<double>& energies = space_.element_sums(1);
  const CgVectorsOf<double> vectors{.state = search.state,
                                    .direction = search.direction,
                                    .solution = search.solution,
                                    .image = search.image};
  launch<cg_helmholtz>(device, tuned_, helmholtz_teams(components), one_gradient_.layout,
                       derivatives_, terms_of(h, components), vectors, energies);
  space_.sum_copies(search.image, components, halt);
  return energies;
}

}  // namespace tercet::bdf

#include "apps/bdf/sem/operators.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_boundaries_module.h"
#include "modules/bdf_conjugate_gradients.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_history_module.h"
#include "modules/bdf_vectors_module.h"
#include "modules/gather_module.h"

namespace tercet::bdf {

Operators::Operators(Device& device, const Communicator& world, const Nodes& nodes)
    : space_(device, world, nodes),
      kernels_(bdf_elements_variant(nodes.degree())),
      one_gradient_(space_.plan_gradients(1)),
      three_gradients_(space_.plan_gradients(3)),
      geometry_(space_),
      derivatives_(device, space_.basis().derivative_table()),
      interpolations_(device, space_.basis().interpolation_table()),
      nodal_(device, space_.basis().nodal_values()) {}

std::vector<const KernelModule*> Operators::modules(int degree) {
  return {&bdf_elements_variant(degree)(),   &bdf_history_module(),    &bdf_vectors_module(),
          &bdf_conjugate_gradients_module(), &bdf_boundaries_module(), &gather_module()};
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
  const KernelId kernel{kernels_, kernel_id<bdf::convect>().index};
  const int resident =
      device.resident_teams(kernel, device.team_size(kernel, teams.size), teams.scratch);
  teams.count = std::min(teams.count, Index{shape.units} * resident);
  const Index arrays = shape.many_lanes ? 4 : 3;
  speeds_ = {device, teams.count * arrays * fine * fine * fine * shape.pack_width};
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
  const int fields = scalar.size() > 0 ? 4 : 3;
  if (!dealias) {
    launch<convect_at_nodes>(device, kernels_, one_gradient_.teams, one_gradient_.layout, fields,
                             derivatives_, nodal_, geometry_.cofactors, geometry_.inverse_jacobian,
                             velocity, scalar, velocity_terms, scalar_terms,
                             space_.element_maxima());
    return space_.largest();
  }
  if (!dealiasing_) dealiasing_ = plan_dealiasing();
  launch<bdf::convect>(device, kernels_, with_work(dealiasing_->teams, fields), dealiasing_->layout,
                       fields, interpolations_, nodal_, geometry_.cofactors,
                       geometry_.inverse_jacobian, velocity, scalar, speeds_, velocity_terms,
                       scalar_terms, space_.element_maxima());
  return space_.largest();
}

void Operators::averaged_curl(double factor, const Field& field, double load_factor,
                              const Field& load, Field& result) {
  launch<curl>(space_.device(), kernels_, three_gradients_.teams, three_gradients_.layout, factor,
               load_factor, derivatives_, nodal_, geometry_.cofactors, geometry_.inverse_mass,
               field, load, result);
  space_.sum_copies(result, 3);
}

void Operators::pressure_source(double density, const Field& acceleration, const Field& pressure,
                                Field& result) {
  launch<bdf::pressure_source>(space_.device(), kernels_, one_gradient_.teams, one_gradient_.layout,
                               1 / density, derivatives_, nodal_, geometry_.cofactors,
                               geometry_.inverse_jacobian, acceleration, pressure, result);
}

void Operators::subtract_gradient(const Field& pressure, Field& load) {
  launch<bdf::subtract_gradient>(space_.device(), kernels_, one_gradient_.teams,
                                 one_gradient_.layout, derivatives_, nodal_, geometry_.cofactors,
                                 pressure, load);
}

void Operators::subtract_helmholtz(Helmholtz h, int components, const Field& field, Field& load) {
  launch<helmholtz_residual>(space_.device(), kernels_, helmholtz_teams(components),
                             one_gradient_.layout, components, h.h1, h.h2, derivatives_,
                             geometry_.stiffness, geometry_.mass, field, load);
}

const Buffer<double>& Operators::apply(Helmholtz h, int components, const Field& field,
                                       Field& image, const Halt& halt) {
  Buffer<double>& energies = space_.element_sums(teams_per_group(components));
  launch<helmholtz>(space_.device(), kernels_, helmholtz_teams(components), one_gradient_.layout,
                    components, h.h1, h.h2, halt, derivatives_, geometry_.stiffness,
                    h.h2 != 0 ? geometry_.mass : none_, field, image, energies);
  space_.sum_copies(image, components, halt);
  return energies;
}

const Buffer<double>& Operators::turn_and_apply(Helmholtz h, int components, const Search& search,
                                                const Halt& halt) {
  Device& device = space_.device();
  if (device.shape().pack_width == 1) {
    launch<cg_direction>(device, space_.groups_of(components), space_.layout(), components,
                         search.state, search.image, search.direction, search.solution);
    return apply(h, components, search.direction, search.image, halt);
  }
  Buffer<double>& energies = space_.element_sums(1);
  launch<cg_helmholtz>(device, kernels_, helmholtz_teams(components), one_gradient_.layout,
                       components, h.h1, h.h2, search.state, derivatives_, geometry_.stiffness,
                       h.h2 != 0 ? geometry_.mass : none_, search.direction, search.solution,
                       search.image, energies);
  space_.sum_copies(search.image, components, halt);
  return energies;
}

}  // namespace tercet::bdf

#include "apps/bdf/operators.h"

#include <fmt/core.h>

#include "common/base/arithmetic.h"
#include "common/base/text.h"
#include "common/device/launch.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_vectors_module.h"
#include "modules/gather_module.h"

namespace tercet::bdf {

Operators::Operators(Device& device, const Communicator& world, const HexBoxShape& shape)
    : space_(device, world, shape),
      kernels_(bdf_elements_variant(shape.degree)),
      one_gradient_(plan(1, false)),
      three_gradients_(plan(3, false)),
      geometry_(space_),
      basis_(device, space_.basis().kernel_table()) {}

std::vector<const KernelModule*> Operators::modules(int degree) {
  return {&bdf_elements_variant(degree)(), &bdf_vectors_module(), &gather_module()};
}

Operators::Plan Operators::plan(int fields, bool fine) const {
  const Device& device = space_.device();
  const DeviceShape& shape = device.shape();
  const int n = space_.basis().size();
  const auto scratch_for = [&](int slab) {
    const int width = shape.pack_width;
    return Index{fields} * width *
           (fine ? BDF_RAISED_PACKS(n, slab, width) : BDF_GRADIENT_PACKS(n, slab, width));
  };
  // Thick slabs keep many lanes busy, as long as a unit still holds several teams.
  constexpr Index resident_teams = 4;
  const Index budget = std::min(shape.max_team_scratch, shape.scratch_per_unit / resident_teams);
  const int planes = fine ? BDF_FINE(n) : n;
  Plan plan{space_.batches(), space_.layout()};
  int& slab = plan.layout.slab;
  for (int slabs = planes; shape.many_lanes && slabs >= 1; --slabs) {
    const auto thicker = static_cast<int>(divide_up(planes, slabs));
    if (scratch_for(thicker) <= budget) slab = thicker;
  }
  constexpr Index warp = 32, most_lanes = 256;
  plan.teams.size = static_cast<int>(std::min(round_up(slab * planes, warp), most_lanes));
  plan.teams.scratch = scratch_for(slab);
  space_.world().together([&] {
    if (plan.teams.scratch <= shape.max_team_scratch) return;
    const auto bytes = [](Index doubles) { return format_bytes(8 * static_cast<double>(doubles)); };
    throw InputError(fmt::format(
        "degree {} needs {} of local memory, and {} has {}: lower mesh.degree, or use {}", n - 1,
        bytes(plan.teams.scratch), device.info().name, bytes(shape.max_team_scratch),
        shape.many_lanes ? "--backend cpu" : "--team-size 32, which needs less"));
  });
  return plan;
}

double Operators::convect(bool dealias, const Field& velocity, const Field& scalar,
                          Field& velocity_terms, Field& scalar_terms) {
  Device& device = space_.device();
  const int fields = scalar.size() > 0 ? 4 : 3;
  if (!dealias) {
    launch<convect_at_nodes>(device, kernels_, one_gradient_.teams, one_gradient_.layout, fields,
                             basis_, geometry_.cofactors, geometry_.inverse_jacobian, velocity,
                             scalar, velocity_terms, scalar_terms, space_.element_maxima());
    return space_.largest();
  }
  if (!dealiasing_) {
    const DeviceShape& shape = device.shape();
    Teams& teams = dealiasing_.emplace(plan(4, true)).teams;
    teams.count = std::min<Index>(teams.count, shape.units * (shape.many_lanes ? 4 : 1));
    const Index fine = BDF_FINE(space_.basis().size());
    speeds_ = {device, teams.count * 3 * fine * fine * fine * shape.pack_width};
  }
  launch<bdf::convect>(device, kernels_, with_work(dealiasing_->teams, fields), dealiasing_->layout,
                       fields, basis_, geometry_.cofactors, geometry_.inverse_jacobian, velocity,
                       scalar, speeds_, velocity_terms, scalar_terms, space_.element_maxima());
  return space_.largest();
}

void Operators::averaged_curl(double factor, const Field& field, double load_factor,
                              const Field& load, Field& result) {
  launch<curl>(space_.device(), kernels_, three_gradients_.teams, three_gradients_.layout, factor,
               load_factor, basis_, geometry_.cofactors, geometry_.inverse_mass, field, load,
               result);
  space_.sum_copies(result, 3);
}

void Operators::pressure_source(double density, const Field& acceleration, const Field& pressure,
                                Field& result) {
  launch<bdf::pressure_source>(space_.device(), kernels_, one_gradient_.teams, one_gradient_.layout,
                               1 / density, basis_, geometry_.cofactors, geometry_.inverse_jacobian,
                               acceleration, pressure, result);
}

void Operators::subtract_gradient(const Field& pressure, Field& load) {
  launch<bdf::subtract_gradient>(space_.device(), kernels_, one_gradient_.teams,
                                 one_gradient_.layout, basis_, geometry_.cofactors, pressure, load);
}

void Operators::subtract_helmholtz(Helmholtz h, int components, const Field& field, Field& load) {
  launch<helmholtz_residual>(space_.device(), kernels_, with_work(one_gradient_.teams, components),
                             one_gradient_.layout, components, h.h1, h.h2, basis_,
                             geometry_.stiffness, geometry_.mass, field, load);
}

double Operators::apply(Helmholtz h, int components, const Field& field, Field& image) {
  launch<helmholtz>(space_.device(), kernels_, with_work(one_gradient_.teams, components),
                    one_gradient_.layout, components, h.h1, h.h2, basis_, geometry_.stiffness,
                    h.h2 != 0 ? geometry_.mass : none_, field, image, space_.element_sums(1));
  space_.sum_copies(image, components);
  return space_.totals(1)[0];
}

}  // namespace tercet::bdf

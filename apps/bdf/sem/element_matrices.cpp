#include "apps/bdf/sem/element_matrices.h"

#include "common/device/launch.h"
#include "modules/bdf_conjugate_gradients.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_plain.h"

namespace tercet::bdf {
namespace {

double element_unit(const Geometry& geometry, const Nodes& nodes) {
  const double side = std::cbrt(geometry.volume / static_cast<double>(nodes.all_elements()));
  return std::ldexp(geometry.unit, std::ilogb(side));
}

}  // namespace

ElementMatrices::ElementMatrices(Device& device, const Communicator& world, const Nodes& nodes,
                                 Method method, Geometry::Use use, double unit)
    : space_(device, world, nodes, method.precision,
             !method.stores_geometry && is_affine(nodes, world)),
      is_plain_(method.kernels == Kernels::plain),
      tuned_(tuned_module(nodes.degree(), method.precision)),
      one_gradient_(is_plain_ ? Plan() : space_.plan_gradients(1)),
      geometry_(space_, use, unit),
      derivatives_(device, method.precision, nodes.basis().derivative_table()) {
  if (!is_plain_) return;
  derivative_ = space_.array_of(nodes.basis().derivative.values());
  fluxes_ = space_.zeros(3);
}

ElementMatrices::ElementMatrices(const ElementMatrices& model, const Nodes& nodes)
    : ElementMatrices(model.space_.device(), model.space_.world(), nodes,
                      {model.kernels(), Precision::in_single, model.space_.layout().is_affine == 0},
                      Geometry::Use::matrices, element_unit(model.geometry_, nodes)) {}

ModuleGetter ElementMatrices::tuned_module(int degree, Precision precision) {
  return precision == Precision::in_single ? bdf_elements_single_variant(degree)
                                           : bdf_elements_variant(degree);
}

HelmholtzTermsOf<AnyReal> ElementMatrices::terms_of(Helmholtz h, int components) const {
  return {.components = components,
          .h1 = h.h1,
          .h2 = h.h2,
          .weights = geometry_.weights,
          .stiffness = geometry_.stiffness,
          .mass = h.h2 != 0 ? geometry_.mass : none_};
}

PlainBasisOf<AnyReal> ElementMatrices::plain_basis() const {
  return {.n = space_.basis().size(), .derivative = derivative_};
}

Teams ElementMatrices::helmholtz_teams(int components) const {
  Teams teams = with_work(one_gradient_.teams, components);
  teams.count *= teams_per_group(components);
  return teams;
}

void ElementMatrices::subtract_helmholtz(Helmholtz h, int components, const Field& field,
                                         Field& load) {
  const auto minus_h = terms_of({-h.h1, -h.h2}, components);
  if (is_plain_) {
    launch<plain_helmholtz>(space_.device(), space_.groups_of(components), space_.layout(),
                            plain_basis(), minus_h, /*keep=*/1.0, Halt(), field, fluxes_, load);
  } else {
    launch<helmholtz_residual>(space_.device(), tuned_, helmholtz_teams(components),
                               one_gradient_.layout, derivatives_, minus_h, field, load);
  }
}

const Buffer<double>& ElementMatrices::apply(Helmholtz h, int components, const Field& field,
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

const Buffer<double>& ElementMatrices::turn_and_apply(Helmholtz h, int components,
                                                      const Search& search, const Halt& halt) {
  Device& device = space_.device();
  const bool is_scaled = search.scaling.size() > 0;
  const CgVectorsOf<AnyReal> vectors{.state = search.state,
                                     .scaling = search.scaling,
                                     .residual = is_scaled ? search.residual : none_,
                                     .direction = search.direction,
                                     .solution = search.solution};
  if (is_plain_ || device.shape().pack_width == 1) {
    launch<cg_direction>(device, space_.groups_of(components), space_.layout(), components, vectors,
                         is_scaled ? none_ : search.image);
    return apply(h, components, search.direction, search.image, halt);
  }
  Buffer<double>& energies = space_.element_sums(1);
  launch<cg_helmholtz>(device, tuned_, helmholtz_teams(components), one_gradient_.layout,
                       derivatives_, terms_of(h, components), vectors, search.image, energies);
  space_.sum_copies(search.image, components, halt);
  return energies;
}

}  // namespace tercet::bdf

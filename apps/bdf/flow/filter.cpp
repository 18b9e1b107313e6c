#include "apps/bdf/flow/filter.h"

#include "common/device/launch.h"
#include "modules/bdf_filters.h"

namespace tercet::bdf {

Filter::Filter(Space& space, const Geometry& geometry, FilterSettings settings)
    : space_(space), geometry_(geometry), settings_(settings) {
  if (settings.type == FilterType::none) return;
  const bool is_explicit = settings.type == FilterType::each_step;
  const int n = space.basis().size();
  std::vector<double> damping;
  for (int k = 0; k < n; ++k) {
    const double part = std::max(0.0, k - (n - 1.0) + settings.modes) / settings.modes;
    damping.push_back((is_explicit ? settings.weight : 1) * part * part);
  }
  matrix_ = {space.device(), space.basis().filter(damping, is_explicit).values()};
  teams_ = space.groups_with(2 * Index{space.layout().points}, Index{n} * n);
}

void Filter::apply(Field& field, int components) {
  if (settings_.type != FilterType::each_step) return;
  launch<filter_field>(space_.device(), with_work(teams_, components), space_.layout(),
                       space_.basis().size(), components, matrix_, geometry_.share, field);
  space_.sum_copies(field, components);
}

void Filter::relax(const Field& field, int components, Field& terms) {
  if (settings_.type != FilterType::relaxation) return;
  launch<add_relaxation>(space_.device(), with_work(teams_, components), space_.layout(),
                         space_.basis().size(), components, settings_.weight, matrix_,
                         geometry_.mass, field, terms);
}

}  // namespace tercet::bdf

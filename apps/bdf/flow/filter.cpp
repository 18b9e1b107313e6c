#include "apps/bdf/flow/filter.h"

#include "common/device/launch.h"
#include "modules/bdf_elements.h"
#include "modules/bdf_filters.h"

namespace tercet::bdf {

Filter::Filter(ElementMatrices& matrices, FilterSettings settings)
    : matrices_(matrices), space_(matrices.space()), settings_(settings) {
  if (settings.type == FilterType::none) return;
  const bool is_explicit = settings.type == FilterType::each_step;
  const int n = space_.basis().size();
  std::vector<double> damping;
  for (int k = 0; k < n; ++k) {
    const double part = std::max(0.0, k - (n - 1.0) + settings.modes) / settings.modes;
    damping.push_back((is_explicit ? settings.weight : 1) * part * part);
  }
  const Matrix matrix = space_.basis().filter(damping, is_explicit);
  if (matrices.kernels() == Kernels::plain) {
    matrix_ = space_.array_of(matrix.values());
    teams_ = space_.groups_with(2 * Index{space_.layout().points}, Index{n} * n);
  } else {
    folded_.emplace(space_.device(), space_.precision(), Basis::table(matrix));
    teams_ = space_.groups_with(BDF_TALL_PACKS(Index{n}), Index{n} * n);
  }
}

void Filter::run(int components, const Field& factors, Field& field, Field& terms) {
  const FilteringOf<AnyReal> op{components, settings_.weight, factors, field, terms};
  const Teams teams = with_work(teams_, components);
  if (folded_) {
    launch<filter_elements>(space_.device(), matrices_.tuned(), teams, space_.layout(), *folded_,
                            op);
  } else {
    launch<plain_filter>(space_.device(), teams, space_.layout(), space_.basis().size(), matrix_,
                         op);
  }
}

void Filter::apply(Field& field, int components) {
  if (settings_.type != FilterType::each_step) return;
  Field none;
  run(components, matrices_.geometry().share, field, none);
  space_.sum_copies(field, components);
}

void Filter::relax(Field& field, int components, Field& terms) {
  if (settings_.type == FilterType::relaxation)
    run(components, matrices_.geometry().mass, field, terms);
}

}  // namespace tercet::bdf

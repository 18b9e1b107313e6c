#include "apps/bdf/solvers/corrections.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "kernels/bdf/solvers/gram.h"
#include "modules/bdf_corrections.h"

namespace tercet::bdf {

Corrections::Corrections(Space& singles, int its_components)
    : space(singles), components(its_components) {
  for (Field& level : levels) level = space.zeros(components);
}

void Corrections::guess(Space& of_field, double unit, Field& field) {
  constexpr double widest_ratio = 1e6;  // of units. A level that was far larger says nothing now
  const auto factor = [&](std::size_t j) {
    return units_[j] < widest_ratio * unit ? fit_[j] * (units_[j] / unit) : 0;
  };
  const GuessOf<AnyReal> op{.fit = {factor(0), factor(1), factor(2)},
                            .unit = unit,
                            .newest = levels[0],
                            .second = levels[1],
                            .third = levels[2],
                            .oldest = levels[3],
                            .field = field,
                            .sums = of_field.element_sums(CG_MOST_SUMS)};
  launch<add_guess>(space.device(), of_field.groups_of(components), of_field.layout(), components,
                    space.layout().stride, op);
  measured_units_ = units_;
  for (Field& level : std::span(levels).subspan(1)) std::swap(levels.front(), level);
  std::shift_right(units_.begin(), units_.end(), 1);
  units_.front() = unit;
}

void Corrections::refit(std::span<const double, count> products) {
  constexpr double negligible = 1e-12;  // of a square: the levels are rounded to 6e-8
  constexpr std::size_t pitch = count + 1;
  std::shift_right(gram_.begin(), gram_.end(), 1);
  for (auto& row : gram_) std::shift_right(row.begin(), row.end(), 1);
  for (std::size_t j = 0; j < count; ++j)
    gram_[0][j] = gram_[j][0] = products[j] * measured_units_[0] * measured_units_[j];
  std::array<double, (count - 1) * pitch> rows{};
  for (std::size_t r = 0; r < fit_.size(); ++r) {
    for (std::size_t c = 0; c < count; ++c) rows[r * pitch + c] = gram_[r + 1][(c + 1) % count];
    rows[r * pitch + count] = negligible * gram_[r + 1][r + 1];
  }
  solve_gram({}, count - 1, {{rows.data(), std::ssize(rows)}});
  for (std::size_t r = 0; r < fit_.size(); ++r) fit_[r] = rows[r * pitch + count - 1];
  // A polynomial's coefficients are 3, -3 and 1. Far larger ones follow a jump, and predict
  // nothing.
  constexpr double largest = 10;
  if (!std::ranges::all_of(fit_, [](double factor) { return std::abs(factor) < largest; }))
    fit_ = {};
}

double Corrections::last_size() const {
  const Nodes& nodes = space.nodes();
  return std::sqrt(gram_[0][0] / static_cast<double>(nodes.all_elements() * nodes.points()));
}

void Corrections::forget() {
  if (units_.front() == 0) return;
  for (Field& level : levels) clear_field(space, level, components);
  for (double* number : numbers()) *number = 0;
}

std::vector<double*> Corrections::numbers() {
  std::vector<double*> all;
  all.reserve(units_.size() + fit_.size() + gram_.size() * gram_.size());
  for (double& unit : units_) all.push_back(&unit);
  for (double& factor : fit_) all.push_back(&factor);
  for (auto& row : gram_) {
    for (double& product : row) all.push_back(&product);
  }
  return all;
}

}  // namespace tercet::bdf

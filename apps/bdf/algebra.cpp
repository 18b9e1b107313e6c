#include "apps/bdf/algebra.h"

#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {
namespace {

// The launch of a kernel that moves `used` components of the given fields.
template <class... Fields>
Teams moving(const Space& space, Index used, const Fields&... fields) {
  return space.batches(static_cast<double>(used * space.layout().stride) /
                       static_cast<double>((fields.size() + ...)));
}

}  // namespace

Moments moments_of(Space& space, const Field& weights, const Field& field, int component,
                   const Field& other, double shift) {
  const int subtract = other.size() > 0 ? 1 : 0;
  launch<moments>(space.device(), moving(space, 2 + subtract, weights, field, other),
                  space.layout(), component, shift, subtract, weights, field, other,
                  space.element_sums(2), space.element_maxima());
  const std::vector<double> sums = space.totals(2);
  return {sums[0], sums[1], space.largest()};
}

std::vector<double> products(Space& space, const Field& weights, const Field& field,
                             const Field& set, int count) {
  if (count == 0) return {};
  launch<dot_products>(space.device(), moving(space, 2 + count, weights, field, set),
                       space.layout(), count, weights, field, set, space.element_sums(count));
  return space.totals(count);
}

void combine(const Space& space, double keep, std::span<const double> coefficients,
             const Field& set, Field& field) {
  Combination combination{.keep = keep, .count = std::ssize(coefficients)};
  std::ranges::copy(coefficients, combination.coefficients);
  launch<add_combination>(space.device(), moving(space, 2 + combination.count, set, field, field),
                          space.layout(), combination, set, field);
}

void copy_scaled(const Space& space, double factor, const Field& from, Field& to, int component) {
  launch<scale_into>(space.device(), moving(space, 2, from, to), space.layout(), component, factor,
                     from, to);
}

void shift(const Space& space, double constant, Field& field) {
  launch<add_constant>(space.device(), space.batches(), space.layout(), constant, field);
}

}  // namespace tercet::bdf

#include "apps/bdf/sem/algebra.h"

#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {
namespace {

// The launch of a kernel that moves `used` components of the given fields.
template <class... Fields>
Teams moving(const Space& space, Index used, const Fields&... fields) {
  return space.groups(static_cast<double>(used * space.layout().stride) /
                      static_cast<double>((fields.size() + ...)));
}

void find_moments(Space& space, const Field& weights, const Field& field, int component,
                  const Field& other, double shift) {
  const MomentSumsOf<AnyReal> op{.weights = weights,
                                 .field = field,
                                 .other = other,
                                 .sums = space.element_sums(2),
                                 .maxima = space.element_maxima()};
  launch<moments>(space.device(), moving(space, other.size() > 0 ? 3 : 2, weights, field, other),
                  space.layout(), component, shift, op);
}

}  // namespace

Moments moments_of(Space& space, const Field& weights, const Field& field, int component,
                   const Field& other, double shift) {
  find_moments(space, weights, field, component, other, shift);
  const std::vector<double> sums = space.totals(2);
  return {sums[0], sums[1], space.largest()};
}

Departure departure_of(Space& space, int components, std::array<const Field*, 4> levels,
                       std::array<double, 3> weights, double centre) {
  Buffer<double>& from_centre = space.element_sums(1);
  const DepartureMaximaOf<AnyReal> op{.q = *levels[0],
                                      .q1 = *levels[1],
                                      .q2 = *levels[2],
                                      .q3 = *levels[3],
                                      .from_levels = space.element_maxima(),
                                      .from_centre = from_centre};
  launch<departures>(space.device(), space.groups_of(components), space.layout(), components,
                     Levels{weights[0], weights[1], weights[2]}, centre, op);
  return {space.largest(), space.reducer().max(from_centre)};
}

const Buffer<double>& product_terms(Space& space, const Field& weights, const Field& field,
                                    const Field& set, int count, const Halt& halt) {
  launch<dot_products>(space.device(),
                       with_work(moving(space, 2 + count, weights, field, set), count),
                       space.layout(), count, halt, weights, field, set, space.element_sums(count));
  return space.element_sums(count);
}

void combine(const Space& space, double keep, double sign, const Field& set, Field& field,
             int count, const Buffer<double>& coefficients) {
  // Each of many lanes gives a coefficient its sign, which one lane does once for a whole Pack.
  const int flops = (space.device().shape().many_lanes ? 3 : 2) * count + (keep != 0 ? 1 : 0);
  launch<add_combination>(space.device(),
                          with_work(moving(space, 2 + count, set, field, field), flops),
                          space.layout(), keep, sign, count, coefficients, set, field);
}

void add_scaled_field(const Space& space, double factor, const Field& other, Field& field,
                      int components) {
  launch<add_multiple>(space.device(), space.groups_of(components), space.layout(), components,
                       factor, other, field);
}

void multiply(const Space& space, const Field& factors, const Field& field, Field& result,
              int components) {
  launch<multiply_fields>(space.device(), space.groups_of(components), space.layout(), components,
                          factors, field, result);
}

void clear_field(const Space& space, Field& field, int components) {
  launch<fill_zeros>(space.device(), space.groups_of(components), space.layout(), components,
                     field);
}

void add_uniform_load(const Space& space, const Field& mass, Point vector, const Field& scalar,
                      Field& load) {
  launch<add_along>(space.device(), space.groups(), space.layout(), vector[0], vector[1], vector[2],
                    mass, scalar, load);
}

void scale_into_set(const Space& space, double factor, Field& field, Field& set, int place) {
  launch<scale_and_append>(space.device(), moving(space, 3, field, field, set), space.layout(),
                           factor, place, field, set);
}

void copy_scaled(const Space& space, double factor, const Field& from, Field& to, int components,
                 int first) {
  launch<scale_into>(space.device(), moving(space, 2 * components, from, to), space.layout(),
                     components, first, factor, from, to);
}

void add_to_checksum(const Space& space, const Field& field, int component, int number,
                     Checksum& sum) {
  const Nodes& nodes = space.nodes();
  const std::vector<double> values = space.download(field, component);
  nodes.for_each_point(
      [&](ElementPoint at) { sum.add(number, nodes.global_index(at), values[nodes.place(at)]); });
}

void subtract_mean(Space& space, const Field& weights, double divisor, Field& field,
                   Buffer<double>& totals) {
  find_moments(space, weights, field, 0, {}, 0);
  space.reducer().sums_into(space.element_sums(2), 2, totals);
  launch<add_constant>(space.device(), space.groups(), space.layout(), totals, -divisor, field);
}

}  // namespace tercet::bdf

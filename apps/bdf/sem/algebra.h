// Point-by-point work on fields. Whatever totals anything is collective.
#pragma once

#include "apps/bdf/sem/space.h"
#include "common/reduce/checksum.h"

namespace tercet::bdf {

// Weighted sums over all points of a value e and of its square, and the largest |e|.
struct Moments {
  double sum = 0;
  double squares = 0;
  double largest = 0;
};

// Of e = field - other - shift in one component. `other` may be empty.
Moments moments_of(Space& space, const Field& weights, const Field& field, int component = 0,
                   const Field& other = {}, double shift = 0);

// The largest distances of a field's values from a sum of three others, and from a constant.
struct Departure {
  double from_levels = 0;
  double from_centre = 0;
};

// `levels` are the field and then the three, which `weights` go with.
Departure departure_of(Space& space, int components, std::array<const Field*, 4> levels,
                       std::array<double, 3> weights, double centre);

// Each element's terms of the weighted products of a field with the first `count` components of a
// set. They last until the next kernel that leaves as many sums.
const Buffer<double>& product_terms(Space& space, const Field& weights, const Field& field,
                                    const Field& set, int count = 1, const Halt& halt = {});

// field = keep field + sign times the sum over j < count of coefficient j times component j of a
// set. Empty coefficients are all 1. A `keep` of 0 reads nothing.
void combine(const Space& space, double keep, double sign, const Field& set, Field& field,
             int count = 1, const Buffer<double>& coefficients = {});

// field += factor other
void add_scaled_field(const Space& space, double factor, const Field& other, Field& field,
                      int components = 1);

// result = factors field, with one factor for all components.
void multiply(const Space& space, const Field& factors, const Field& field, Field& result,
              int components = 1);

void clear_field(const Space& space, Field& field, int components = 1);

// load += mass scalar vector, for three components. An empty scalar is 1.
void add_uniform_load(const Space& space, const Field& mass, Point vector, const Field& scalar,
                      Field& load);

// Scales a field, and makes it component `place` of a set.
void scale_into_set(const Space& space, double factor, Field& field, Field& set, int place);

// `to` is filled from its component `first` on.
void copy_scaled(const Space& space, double factor, const Field& from, Field& to,
                 int components = 1, int first = 0);

// One component, as field `number` of a checksum.
void add_to_checksum(const Space& space, const Field& field, int component, int number,
                     Checksum& sum);

// Subtracts the weighted sum of a field, over `divisor`. `totals` has room for two values.
void subtract_mean(Space& space, const Field& weights, double divisor, Field& field,
                   Buffer<double>& totals);

}  // namespace tercet::bdf

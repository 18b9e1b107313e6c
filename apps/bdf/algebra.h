// Point-by-point work on fields. Whatever returns a number is collective.
#pragma once

#include "apps/bdf/space.h"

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

// The weighted products of a field with each of the first `count` components of a set.
std::vector<double> products(Space& space, const Field& weights, const Field& field,
                             const Field& set, int count = 1);

// field = keep field + the sum of coefficient j times component j of a set. A `keep` of 0 reads
// nothing.
void combine(const Space& space, double keep, std::span<const double> coefficients,
             const Field& set, Field& field);

// One component of `to` becomes factor times `from`.
void copy_scaled(const Space& space, double factor, const Field& from, Field& to,
                 int component = 0);

void shift(const Space& space, double constant, Field& field);

}  // namespace tercet::bdf

// The filters that take energy out of each element's highest modes.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

class Filter {
 public:
  // The first two must outlive it. Collective, as is apply().
  Filter(Space& space, const Geometry& geometry, FilterSettings settings);

  // Each does nothing unless the filter is of its type.
  void apply(Field& field, int components);
  void relax(const Field& field, int components, Field& terms);

 private:
  Space& space_;
  const Geometry& geometry_;
  FilterSettings settings_;
  Buffer<double> matrix_;
  Teams teams_;
};

}  // namespace tercet::bdf

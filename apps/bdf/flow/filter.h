// The filters that take energy out of each element's highest modes.
#pragma once

#include "apps/bdf/sem/element_matrices.h"

namespace tercet::bdf {

class Filter {
 public:
  // The matrices must outlive it. Collective, as is apply().
  Filter(ElementMatrices& matrices, FilterSettings settings);

  // Each does nothing unless the filter is of its type.
  void apply(Field& field, int components);
  void relax(Field& field, int components, Field& terms);

 private:
  // See Filtering in kernels/bdf/pointwise.h.
  void run(int components, const Field& factors, Field& field, Field& terms);

  ElementMatrices& matrices_;
  Space& space_;
  FilterSettings settings_;
  std::optional<RealTable> folded_;  // for the tuned kernel
  Reals matrix_;                     // for the plain one
  Teams teams_;
};

}  // namespace tercet::bdf

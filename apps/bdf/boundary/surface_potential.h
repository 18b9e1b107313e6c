// The function on a surface whose gradient comes nearest to a vector field, by least squares.
#pragma once

#include <memory>

#include "apps/bdf/sem/basis.h"
#include "common/base/types.h"

namespace tercet::bdf {

class SurfacePotential {
 public:
  // The surface is a list of faces of n x n points. Points that meet have one of `nodes`, which
  // count from 0.
  SurfacePotential(const Basis& basis, std::span<const Point> positions,
                   std::span<const int> nodes);
  ~SurfacePotential();

  // From a vector at each point to a value at each node. Each connected piece has a mean of 0.
  [[nodiscard]] std::vector<double> of(std::span<const Point> vectors) const;

 private:
  struct System;
  std::unique_ptr<System> system_;
};

}  // namespace tercet::bdf

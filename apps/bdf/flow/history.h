// The levels in time of one equation.
#pragma once

#include <array>

#include "common/device/buffer.h"
#include "kernels/bdf/types.h"

namespace tercet::bdf {

inline Levels levels_of(const std::array<double, 3>& c) { return {c[0], c[1], c[2]}; }

// What one equation remembers from step to step. All arrays have the same shape.
template <class Real>
struct History {
  int components = 0;           // 3 for the velocity, 1 for the scalar
  Buffer<Real> q, q1, q2;       // the field now, and one and two steps ago
  Buffer<Real> terms1, terms2;  // the explicit term one and two steps ago, without the density

  History() = default;
  History(Device& device, int component_count, Index stride) : components(component_count) {
    for (Buffer<Real>* array : {&q, &q1, &q2, &terms1, &terms2}) {
      *array = Buffer<Real>(device, components * stride);
    }
  }
};

}  // namespace tercet::bdf

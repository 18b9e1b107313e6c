// The geometric factors at every point, on the device.
#pragma once

#include "apps/bdf/sem/space.h"

namespace tercet::bdf {

struct Geometry {
  // Collective.
  explicit Geometry(Space& space);

  static constexpr int components = 20;  // of all the fields below

  Field cofactors;         // C_a, as components 3a to 3a + 2
  Field stiffness;         // G_11, G_22, G_33, G_12, G_13, G_23
  Field inverse_jacobian;  // 1/J
  Field mass;              // B, each element's own
  Field inverse_mass;      // 1/Bbar, where Bbar is B summed over a node's copies
  Field diagonal;          // of A, summed over a node's copies
  Field share;             // 1 over a node's number of copies
  double volume = 0;
  double least_spacing = INFINITY;  // between adjacent nodes, over the whole mesh
};

}  // namespace tercet::bdf

// The geometric factors on the device.
#pragma once

#include "apps/bdf/sem/space.h"

namespace tercet::bdf {

// Whether every element is a parallelepiped, to the rounding of its positions. Collective.
bool is_affine(const Nodes& nodes, const Communicator& world);

struct Geometry {
  // The matrices alone need no cofactors and no Jacobian.
  enum class Use { flow, matrices };

  // Lengths are in units of `length`, which is a power of two. Collective.
  Geometry(Space& space, Use use, double length);

  // How many fields it has.
  static int components(Use use, bool is_affine) {
    return 4 + (is_affine ? 0 : use == Use::flow ? 16 : 6);
  }

  double unit;  // of length

  // An affine space keeps these three for each element: see kernels/bdf/metrics.h.
  Field cofactors;         // C_a, as components 3a to 3a + 2
  Field stiffness;         // G_11, G_22, G_33, G_12, G_13, G_23
  Field inverse_jacobian;  // 1/J

  Field mass;          // B, each element's own
  Field inverse_mass;  // 1/Bbar, where Bbar is B summed over a node's copies
  Field diagonal;      // of A, summed over a node's copies
  Field share;         // 1 over a node's number of copies
  Reals weights;       // the quadrature's W, at each point of one element
  double volume = 0;
  double mean_side = 0;  // of the elements' middle sides, which a 2D mesh's depth does not sway
  double least_spacing = INFINITY;  // between adjacent nodes, over the whole mesh
};

}  // namespace tercet::bdf

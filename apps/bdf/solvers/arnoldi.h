// Arnoldi's orthonormal basis of a Krylov space, by classical Gram-Schmidt. Every call is
// collective.
#pragma once

#include "apps/bdf/sem/space.h"

namespace tercet::bdf {

class Arnoldi {
 public:
  // Products are weighted by `weights`. It and the space must outlive the basis.
  Arnoldi(Space& space, const Field& weights, int most_vectors);

  // Empties the basis, and returns the norm of `vector`.
  double start();

  // Normalises `vector`, whose norm must not be 0, and appends it to the basis.
  void append();

  // Takes the basis out of `vector`. Returns its parts along the basis and then the norm that is
  // left, which is a column of the Hessenberg matrix. The host waits for the device once.
  std::vector<double> orthogonalise();

  Field vector;

 private:
  Space& space_;
  const Field& weights_;
  Field basis_;
  int count_ = 0;
  double norm_ = 0;
  Buffer<double> parts_, square_;
  Pinned<double> read_parts_;
  Readback<double> read_square_;
};

// The largest magnitude among the Ritz values of an operator, after at most `steps` from `start`.
// `apply` replaces a field by its image.
double largest_ritz_value(Space& space, const Field& weights, std::span<const double> start,
                          int steps, const std::function<void(Field&)>& apply);

}  // namespace tercet::bdf

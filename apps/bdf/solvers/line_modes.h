// The eigenmodes of the one-dimensional Laplacian, assembled over a row of elements.
#pragma once

#include "apps/bdf/sem/basis.h"

namespace tercet::bdf {

struct Line {
  std::vector<double> lengths;  // of its elements
  bool is_periodic = false;
  int cut_first = 0, cut_last = 0;  // how many nodes at each end are held at 0, and left out
};

// Solves A S = B S Lambda with S^T B S = I. Column m of the result is mode m, followed in an extra
// row by its eigenvalue. Unless nodes are cut, mode 0 is the constant, with exactly 0.
Matrix line_modes(const Line& line, const Basis& basis);

}  // namespace tercet::bdf

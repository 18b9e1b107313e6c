// The eigenmodes of the assembled one-dimensional Laplacian along one side of the box.
#pragma once

#include "apps/bdf/sem/basis.h"
#include "common/mesh/hex/hex_box.h"

namespace tercet::bdf {

// Solves A S = B S Lambda with S^T B S = I, with no condition at walls. Column m of the result is
// mode m, followed in an extra row by its eigenvalue. Mode 0 is the constant, with exactly 0.
Matrix line_modes(const HexBox& box, const Basis& basis, std::size_t direction);

}  // namespace tercet::bdf

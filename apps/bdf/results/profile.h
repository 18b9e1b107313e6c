// The time averages' means over the planes of a box.
#pragma once

#include "apps/bdf/results/time_averages.h"

namespace tercet::bdf {

// Writes a row for each plane of nodes across a direction: its place, the means of the fields, and
// the Reynolds stresses <u_i u_j> - <u_i><u_j>. Collective.
void write_profile(const std::filesystem::path& path, const HexBox& box, std::size_t direction,
                   Solver& solver, TimeAverages& averages);

}  // namespace tercet::bdf

// The flow along a line.
#pragma once

#include "apps/vms/deck/config.h"
#include "common/mesh/tet/tet_part.h"

namespace tercet::vms {

inline const std::array<std::string, 8> probe_columns{"distance", "x",   "y",   "z",
                                                      "u_x",      "u_y", "u_z", "pressure"};

// A row for each point of the line, interpolated linearly from (u, p) at the nodes. A point outside
// the mesh has NaN for its values. Collective, and only the root gets the rows.
std::vector<double> probe_rows(const ProbeLine& line, const TetPart& part,
                               std::span<const double> fields, const Communicator& world);

}  // namespace tercet::vms

// A deck's [boundary] tables, and the mesh's faces that they stand for. Both calls throw
// InputError.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/deck/mesh_source.h"
#include "apps/bdf/deck/settings.h"

namespace tercet::bdf {

constexpr std::array<std::string_view, 5> face_type_names{"wall", "symmetry", "velocity", "outflow",
                                                          "periodic"};

// Periodic pairs go into the mesh, and the other tables are returned. A velocity face without
// formulas has those of `exact_velocity`.
std::vector<Face> read_faces(Settings& settings, MeshConfig& mesh,
                             const FieldFormula& exact_velocity);

// Leaves the flow with one Face for each name of the mesh, in that order.
void match_faces(FlowConfig& config, const MeshSource& mesh);

}  // namespace tercet::bdf

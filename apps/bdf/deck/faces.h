// A deck's [boundary] tables, and the mesh's faces that they stand for. The calls throw InputError.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/deck/mesh_source.h"

namespace tercet::bdf {

// Periodic and interior faces go into the mesh, and the other tables are returned. A velocity face
// without formulas has those of `exact_velocity`.
std::vector<Face> read_faces(TomlDeck& deck, MeshConfig& mesh, bool names_faces,
                             const FieldFormula& exact_velocity);

// The table that mesh.boundary and [walls] stand for.
Face face_of_all_sides(const Flow& flow);

// Leaves the flow with one Face for each name of the mesh, in that order.
void match_faces(FlowConfig& config, const MeshSource& mesh);

}  // namespace tercet::bdf

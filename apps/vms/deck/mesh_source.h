// The mesh that a deck asks for.
#pragma once

#include <memory>

#include "apps/vms/deck/config.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet::vms {

// Throws InputError, also if the mesh's faces and the deck's do not match. Adds to the deck's
// findings and input files.
std::unique_ptr<TetMesh> open_mesh(Config& config);

// What to tell a user whose ranks each read a large Gmsh file whole.
std::optional<std::string> advice_on_reading(const Config& config, Index elements, int ranks);

// Whether two decks name files with the same contents, or none.
bool same_mesh_file(const Config& a, const Config& b);

}  // namespace tercet::vms

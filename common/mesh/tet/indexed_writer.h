// Writing the file that an IndexedTetMesh reads.
#pragma once

#include <filesystem>

#include "common/mesh/tet/stored_tet_mesh.h"

namespace tercet {

// Replaces the file at once, when it is whole. Throws RunError.
void write_indexed_mesh(const StoredTetMesh& mesh, const std::filesystem::path& path);

}  // namespace tercet

// Putting the elements of a mesh file in order.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "common/mesh/tet/msh_tet_reader.h"

namespace tercet {

// Drops repeated tetrahedra, and gives each a positive volume.
void clean_tetrahedra(MeshFile& mesh);

// Drops the nodes and triangles that no tetrahedron touches, and sorts the nodes by their tags.
void clean_nodes(MeshFile& mesh);

// Sorts the tetrahedra so that each run of most_in_block is compact, and near the runs beside it.
void sort_into_blocks(MeshFile& mesh);

// For each node, the number of the connected piece that it lies in, counted from 0.
std::vector<int> pieces_of(const MeshFile& mesh);

// The outward triangles that belong to one tetrahedron only, by their sorted corners, after
// clean_tetrahedra(). Throws InputError if tetrahedra overlap.
std::map<std::array<int, 3>, std::array<int, 3>> boundary_of(const MeshFile& mesh);

}  // namespace tercet

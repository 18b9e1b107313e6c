// Sharing out the blocks of an unstructured mesh.
#pragma once

#include <vector>

#include "common/base/types.h"
#include "common/mesh/adjacency.h"

namespace tercet {

// The part of each of `blocks` equal blocks, with few nodes shared between parts. `blocks_at` lists
// the blocks that meet at each node.
std::vector<int> partition(const Adjacency& blocks_at, Index blocks, int parts);

}  // namespace tercet

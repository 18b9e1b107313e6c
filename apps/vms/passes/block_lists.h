// The lists by which the element kernels find and sum their blocks, as the device's shape wants
// them.
#pragma once

#include "common/device/buffer.h"
#include "common/mesh/tet/tet_part.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// Those that the kernels will not read are empty.
struct BlockLists {
  BlockLists(const TetPart& part, Device& device, bool is_batch);

  Buffer<BlockWork> shared_blocks;
  Buffer<BlockWork> inner_blocks;
  Buffer<int> corners;
  Buffer<int> partial_nodes;  // padded, since kernels fetch ahead through it
  Index scratch = 0;          // doubles for a team

  Buffer<Index> orders;             // for many lanes
  Buffer<ShortIndex> corner_slots;  // for one lane: see corner_place() in kernels/vms/groups.h
};

}  // namespace tercet::vms

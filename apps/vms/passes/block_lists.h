// The lists by which the element kernels find and sum their blocks, as the device's shape wants
// them.
#pragma once

#include "apps/vms/deck/config.h"
#include "common/device/buffer.h"
#include "common/mesh/tet/tet_part.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// Those that the kernels will not read are empty.
struct BlockLists {
  BlockLists(const TetPart& part, Device& device, Schedule schedule);

  Buffer<BlockWork> shared_blocks;
  Buffer<BlockWork> inner_blocks;
  Buffer<int> corners;
  Buffer<int> partial_nodes;  // padded, since kernels fetch ahead through it
  Index scratch = 0;          // doubles for a team

  Buffer<int> first_corner;            // for the plain kernels: see TetPart
  Buffer<ShortIndex> partial_corners;  // the same
  Buffer<Index> orders;                // for many lanes
  Buffer<ShortIndex> corner_slots;  // for one lane: see corner_place() in kernels/vms/packs/slots.h
};

}  // namespace tercet::vms

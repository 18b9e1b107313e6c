// The lists by which the element kernels find and sum a part's fans, as the device's shape wants
// them. kernels/vms/fan_arrays.h has the layout.
#pragma once

#include "apps/vms/deck/config.h"
#include "common/device/buffer.h"
#include "common/mesh/tet/tet_part.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// The element kernels, by their files. They all give the same bits.
enum class ElementKernel { plain, packs, members };

struct FanLists {
  // The teams of one launch.
  struct Tiles {
    Buffer<TileWork> work;
    Index elements = 0;  // of all members
  };

  FanLists(const TetPart& part, Device& device, const Config& config, int members);

  // For each of a tile's elements, vertices and components in turn: its place among the tile's
  // subscales in a single run.
  [[nodiscard]] std::vector<int> subscale_places(const TetTile& tile) const;

  ElementKernel kernel;
  int group_fans = 1;
  int team_members = 1;  // how many members a team steps
  int round_fans = 0;    // if the kernel takes rounds
  Index scratch = 0;     // Reals

  // Tile t has the rows of subscales tile_rows[t] to tile_rows[t + 1] - 1.
  std::vector<Index> tile_rows{0};
  Index row_size = 0;

  Tiles shared, inner;  // those with a node that another rank uses, and the others

  // Those that the kernel will not read are empty. See FanArrays, Rounds, TileLists and Members.
  Buffer<int> first_row, fan_nodes, first_corner, partial_nodes, first_nodes;
  Buffer<RoundStart> round_starts;
  Buffer<ShortIndex> targets, corners, vertices;
};

}  // namespace tercet::vms

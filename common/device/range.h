// Sharing out work among teams: a flat list in equal pieces, or boxes of a mesh in tiles.
#pragma once

#include <span>

#include "common/base/box.h"
#include "common/device/buffer.h"

namespace tercet {

// Enough teams to keep the device busy on a list of `count` items, for TERCET_FOR_SHARE.
Teams teams_sharing(const Device& device, Index count);

class Range {
 public:
  Range() = default;

  // Tiles that suit the device's shape, cut a multiple of `row_step` rows from each box's bottom.
  Range(Device& device, std::span<const Box> boxes, int row_step = 1);
  Range(Device& device, Box box, int row_step = 1) : Range(device, {&box, 1}, row_step) {}

  // The caller's own tiles, each for a team of `team_size` lanes with `scratch` doubles.
  static Range of_tiles(Device& device, std::span<const Box> tiles, int team_size, Index scratch);

  [[nodiscard]] const Teams& teams() const { return teams_; }
  [[nodiscard]] const Buffer<Box>& tiles() const { return tiles_; }

 private:
  Buffer<Box> tiles_;
  Teams teams_;
};

}  // namespace tercet

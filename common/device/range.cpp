#include "common/device/range.h"

#include "common/base/arithmetic.h"

namespace tercet {
namespace {

// A CPU core streams whole rows: the band that it first touched. A GPU wants many small tiles, a
// few rows high so that a stencil finds its neighbours in cache.
std::vector<Box> tiles_for(const DeviceShape& shape, std::span<const Box> boxes, int row_step) {
  constexpr Index gpu_tile_width = 128;
  constexpr Index gpu_tile_height = 8;
  std::vector<Box> tiles;
  for (const Box box : boxes) {
    if (is_empty(box)) continue;
    const Index columns = shape.many_lanes ? divide_up(width(box), gpu_tile_width) : 1;
    const Index rows = shape.many_lanes ? divide_up(height(box), gpu_tile_height) : shape.units;
    const auto parts = split(box, static_cast<int>(columns), static_cast<int>(rows), 1, row_step);
    tiles.insert(tiles.end(), parts.begin(), parts.end());
  }
  return tiles;
}

}  // namespace

Teams teams_sharing(const Device& device, Index count) {
  // A thread must be worth waking. A GPU hides its latency with a lane for each item, if it can.
  const bool many_lanes = device.shape().many_lanes;
  const Index least_share = many_lanes ? 128 : 2048;
  constexpr Index largest_share = Index{1} << 30;
  const Index resident = Index{device.shape().units} * (many_lanes ? 16 : 1);
  const Index teams = std::min(divide_up(count, least_share), resident);
  return {.count = std::max(teams, divide_up(count, largest_share)), .points = count};
}

Range::Range(Device& device, std::span<const Box> boxes, int row_step)
    : Range(of_tiles(device, tiles_for(device.shape(), boxes, row_step), 0, 0)) {}

Range Range::of_tiles(Device& device, std::span<const Box> tiles, int team_size, Index scratch) {
  Range range;
  range.tiles_ = Buffer<Box>(device, tiles);
  range.teams_ = {.count = std::ssize(tiles), .size = team_size, .scratch = scratch};
  for (const Box tile : tiles) range.teams_.points += area(tile);
  return range;
}

}  // namespace tercet

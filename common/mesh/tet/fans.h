// Fans: runs of tetrahedra round one edge. All fans are connected alike on any mesh, and the
// tetrahedra of one share most of their nodes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tercet {

using TileIndex = std::uint16_t;  // a node or an element, counted within a tile
using TileElement = std::array<TileIndex, 4>;

// The nodes (a, b, v0, ..., vn) give the n tetrahedra (a, b, vk, vk+1), each of positive volume. A
// fan that closes has vn = v0.
struct Fan {
  static constexpr int longest = 6;

  [[nodiscard]] TileElement element(std::size_t k) const {
    return {nodes[0], nodes[1], nodes[k + 2], nodes[k + 3]};
  }

  TileIndex length = 0;  // n
  std::array<TileIndex, longest + 3> nodes{};
  std::array<TileIndex, longest> elements{};
};

// Each element is in one fan, and the longest fans come first.
std::vector<Fan> fans_of(std::span<const TileElement> elements);

}  // namespace tercet

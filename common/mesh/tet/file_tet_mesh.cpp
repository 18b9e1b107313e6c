#include "common/mesh/tet/file_tet_mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {

std::vector<std::string> FileTetMesh::faces_beyond(const std::vector<std::string>& used) const {
  std::set<std::string> beyond;
  for (const std::vector<int>& set : summary_.face_sets) {
    std::vector<std::string> names, users;
    for (const int face : set) {
      const std::string& name = names.emplace_back(summary_.faces[static_cast<std::size_t>(face)]);
      if (std::ranges::find(used, name) != used.end()) users.push_back(name);
    }
    if (users.size() > 1) {
      throw InputError(
          fmt::format("{}: the faces {} and {} overlap, so only one may be in the deck", name_,
                      quote(users[0]), quote(users[1])));
    }
    if (users.empty()) beyond.insert(names.begin(), names.end());
  }
  return {beyond.begin(), beyond.end()};
}

Index FileTetMesh::first_element(Index block) const {
  return std::min(block * most_in_block, element_count());
}

Index FileTetMesh::tile_count() const {
  const Index least = divide_up(block_count(), most_in_tile(128) / most_in_block);
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(least)));
}

// Like sort_into_blocks(), these two give the first half the smaller number of blocks.
Index FileTetMesh::tile_of(Index block) const {
  Index tile = 0, blocks = block_count();
  for (Index half = tile_count() / 2; half > 0; half /= 2) {
    const Index earlier = blocks / 2;
    const bool is_later = block >= earlier;
    block -= is_later ? earlier : 0;
    tile += is_later ? half : 0;
    blocks = is_later ? blocks - earlier : earlier;
  }
  return tile;
}

Index FileTetMesh::first_block_of(Index tile) const {
  if (tile == tile_count()) return block_count();
  Index first = 0, blocks = block_count();
  for (Index half = tile_count() / 2; half > 0; half /= 2) {
    const Index earlier = blocks / 2;
    const bool is_later = (tile & half) != 0;
    if (is_later) first += earlier;
    blocks = is_later ? blocks - earlier : earlier;
  }
  return first;
}

// For tiles of the mean size. METIS may exceed it by a hundredth.
Index FileTetMesh::largest_part(int ranks) const {
  return first_element(divide_up(divide_up(tile_count(), ranks) * block_count(), tile_count()));
}

}  // namespace tercet

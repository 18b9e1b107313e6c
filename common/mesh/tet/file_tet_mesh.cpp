#include "common/mesh/tet/file_tet_mesh.h"

#include <fmt/format.h>

#include <algorithm>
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
  return std::min(block * BLOCK_ELEMENTS, element_count());
}

// METIS may exceed this by a hundredth.
Index FileTetMesh::largest_part(int ranks) const {
  return first_element(divide_up(block_count(), ranks));
}

}  // namespace tercet

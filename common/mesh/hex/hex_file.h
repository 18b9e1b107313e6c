// What a file of hexahedra holds, in either format.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/mesh/hex/hex_shapes.h"
#include "common/mesh/hex/hex_vertices.h"
#include "common/mesh/hex/stored_hex_mesh.h"

namespace tercet {

// Faces are numbered as the file has each element, whether it is mirrored or not.
struct HexFile {
  static constexpr std::size_t most_elements = std::numeric_limits<int>::max() / 64;  // for classes

  // Faces of which each in `to` is one in `from` moved by a period.
  struct PeriodicLink {
    std::vector<std::size_t> from, to;
    std::string subject;  // how a message about them begins
  };

  std::string name;
  bool is_nek_file = false;
  HexShapes shapes;
  std::vector<Index> tags;  // of the elements
  FaceFinder finder;
  std::map<std::string, std::vector<std::size_t>> named_faces;  // in order, and none empty
  std::map<std::string, std::string> scalar_codes;              // Nek's, by those names
  std::vector<std::pair<std::size_t, std::size_t>> periodic_faces;
  std::vector<PeriodicLink> periodic_links;
  std::string unplaced_link;  // the subject of one whose faces the file does not tell, if any

  // "element 7 at (1, 0.5, 2)"
  [[nodiscard]] std::string describe(std::size_t element) const;

  // Throws InputError.
  [[noreturn]] void refuse(std::string_view cause) const;
};

// Tells the format by the bytes. Every element is then right-handed, or marked as mirrored.
HexFile read_hex_file(std::string_view bytes, const std::string& name,
                      const HexFileRequest& request);

}  // namespace tercet

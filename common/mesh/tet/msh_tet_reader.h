// Tetrahedra from a Gmsh MSH file. Its prisms, pyramids and quadrangles are split.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/point.h"
#include "common/base/types.h"

namespace tercet {

// What a file holds, in any orientation and with any repeats. Elements index `positions`.
struct MeshFile {
  std::string name;
  std::vector<Point> positions;
  std::vector<Index> node_tags;
  std::vector<std::array<int, 4>> tetrahedra;  // not empty, and none degenerate
  // By physical surface. One without a name goes by its number.
  std::map<std::string, std::vector<std::array<int, 3>>> faces;
};

// Throws InputError with the name, the line or byte, and the cause.
MeshFile parse_msh(std::string_view bytes, const std::string& name);

constexpr std::size_t longest_msh_file = std::size_t{16} << 30;

MeshFile read_msh(const std::filesystem::path& path);

}  // namespace tercet

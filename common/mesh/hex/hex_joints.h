// Joining the faces of a file's hexahedra, and naming those that stay open.
#pragma once

#include <string>
#include <vector>

#include "common/mesh/hex/hex_file.h"

namespace tercet {

// Faces and points are numbered as in HexElement, so after any mirroring.
struct HexJoints {
  std::vector<int> faces;    // 6 for each element
  std::vector<int> classes;  // 64 for each element: the least place here of the points that meet
  std::vector<std::string> face_names;
  std::vector<std::string> periodic_names;
};

// The place of a corner among an element's 4 x 4 x 4 points.
constexpr std::size_t class_point_of_corner(std::size_t corner) {
  return 3 * (corner & 1) + 6 * (corner & 2) + 12 * (corner & 4);
}

// Throws InputError unless the mesh is conforming and its periodic faces match.
HexJoints join_faces(const HexFile& file, const HexFileRequest& request);

}  // namespace tercet

// A mesh of hexahedra from a Gmsh or Nek file, with its faces joined and named.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/mesh/hex/hex_mesh.h"

namespace tercet {

// What a deck says about reading a file.
struct HexFileRequest {
  // Two named faces, of which one is the other moved by a period.
  struct PeriodicPair {
    std::string first, second;
    std::string origin;  // the setting to blame

    bool operator==(const PeriodicPair& other) const {
      return first == other.first && second == other.second;
    }
  };

  double depth = 1;         // of the one periodic layer that a 2D file becomes
  bool has_scalar = false;  // then a .re2 file's names include the scalar's codes
  bool drops_solids = false;
  std::vector<PeriodicPair> periodic;
  std::vector<std::string> bounding;  // names of faces that the file may not make periodic
  std::vector<std::string> interior;  // names of faces inside the mesh that do not cut it

  bool operator==(const HexFileRequest&) const = default;
};

// A face that lies in several physical groups has all their names, with this between them.
constexpr char group_separator = '\n';

class StoredHexMesh {
 public:
  // The bytes tell the format. Throws InputError with the name, the element and the cause.
  StoredHexMesh(std::string_view bytes, const std::string& name, const HexFileRequest& request);

  [[nodiscard]] Index element_count() const;
  [[nodiscard]] Index piece_count() const;  // of elements that are joined to each other
  [[nodiscard]] bool is_plane() const;      // a 2D file
  [[nodiscard]] bool is_nek_file() const;   // whose names W, O and SYM have a meaning

  // In order: the names of the open faces, and those of faces that became periodic.
  [[nodiscard]] const std::vector<std::string>& face_names() const;
  [[nodiscard]] const std::vector<std::string>& periodic_names() const;

  // The code that a .re2 file gives the scalar on one of face_names(), if any.
  [[nodiscard]] std::string scalar_code(const std::string& face) const;

  // "element 7 at (1, 0.5, 2)", for one of face_names().
  [[nodiscard]] const std::string& first_element_on(const std::string& face) const;

  // 16 hexadecimal digits, of the elements' shapes, classes and face names.
  [[nodiscard]] const std::string& checksum() const;

  // Not collective. The part may outlive this.
  [[nodiscard]] HexMesh part(int rank, int ranks) const;

 private:
  struct Whole;
  std::shared_ptr<const Whole> whole_;
};

}  // namespace tercet

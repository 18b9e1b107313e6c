#include "common/mesh/msh_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/files.h"
#include "common/mesh/msh_parser.h"

namespace tercet {
namespace {

std::string unsupported(Index type) {
  const char* name = "higher-order elements";
  if (type == msh_quadrangle) name = "quadrangles, as hexahedra and prisms have";
  if (type == msh_hexahedron) name = "hexahedra";
  if (type == msh_prism) name = "prisms";
  if (type == msh_pyramid) name = "pyramids";
  if (type >= msh_line_3 && type <= msh_pyramid_13) name = "quadratic elements";
  return fmt::format("the mesh has {} (Gmsh type {}), and only linear tetrahedra are supported",
                     name, type);
}

class MshTetParser : MshParser {
 public:
  using MshParser::MshParser;

  MeshFile parse() && {
    read_sections();
    name_faces();
    mesh_.name = name_;
    mesh_.positions = std::move(positions_);
    mesh_.node_tags = std::move(node_tags_);
    return std::move(mesh_);
  }

 private:
  template <std::size_t Count>
  std::array<int, Count> read_corners(Index element) {
    std::array<int, Count> corners{};
    read_nodes_of(element, corners);
    return corners;
  }

  void read_element(Index element, Index type, const Entity& entity) override {
    if (type == msh_point) {
      read_corners<1>(element);
    } else if (type == msh_line) {
      read_corners<2>(element);
    } else if (type == msh_triangle) {
      const std::array<int, 3> corners = read_corners<3>(element);
      has_triangles_ = true;
      for (const Index group : entity.groups) triangles_[group].push_back(corners);
    } else if (type == msh_tetrahedron) {
      add_tetrahedron(element, read_corners<4>(element));
    } else {
      in_.fail(unsupported(type));
    }
  }

  void add_tetrahedron(Index element, const std::array<int, 4>& corners) {
    std::array<Point, 4> x{};
    std::ranges::transform(corners, x.begin(),
                           [&](int node) { return positions_[static_cast<std::size_t>(node)]; });
    if (is_degenerate(x)) {
      in_.fail(fmt::format("element {} at {} is degenerate: its volume is zero", element,
                           to_text(x[0])));
    }
    if (mesh_.tetrahedra.size() == most_items) in_.fail("the mesh has too many tetrahedra");
    mesh_.tetrahedra.push_back(corners);
  }

  void name_faces() {
    if (mesh_.tetrahedra.empty()) {
      refuse(
          triangles_.empty()
              ? "the mesh has no tetrahedra: mesh it with gmsh -3, or see if the file is truncated"
              : "the mesh has no tetrahedra. Once there are physical surfaces, Gmsh saves only "
                "physical groups: add a Physical Volume, and mesh with gmsh -3");
    }
    if (triangles_.empty()) {
      if (has_triangles_) refuse_lost_groups(2);
      refuse("the mesh has no named faces: put its boundary in Physical Surface groups");
    }
    for (const auto& [group, triangles] : triangles_) {
      auto& face = mesh_.faces[group_name(2, group)];
      face.insert(face.end(), triangles.begin(), triangles.end());
    }
  }

  MeshFile mesh_;
  bool has_triangles_ = false;
  std::map<Index, std::vector<std::array<int, 3>>> triangles_;  // by group
};

}  // namespace

MeshFile parse_msh(std::string_view bytes, const std::string& name) {
  return MshTetParser(bytes, name).parse();
}

MeshFile read_msh(const std::filesystem::path& path) {
  return parse_msh(read_file(path, longest_msh_file), path.string());
}

}  // namespace tercet

#include "common/mesh/tet/msh_tet_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/files.h"
#include "common/mesh/msh/msh_parser.h"
#include "common/mesh/tet/splitting.h"

namespace tercet {
namespace {

std::string unsupported(Index type) {
  if (type == msh_hexahedron) {
    return "the mesh has hexahedra (Gmsh type 5), and only linear tetrahedra, prisms and pyramids "
           "are supported: mesh it without recombining its surfaces or subdividing into hexahedra";
  }
  const bool is_quadratic = type >= msh_line_3 && type <= msh_pyramid_13;
  return fmt::format(
      "the mesh has {} elements (Gmsh type {}), and only linear tetrahedra, prisms and pyramids "
      "are supported: mesh it with gmsh -3 -order 1, and without Mesh.ElementOrder",
      is_quadratic ? "quadratic" : "higher-order", type);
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
      add_triangle(entity, read_corners<3>(element));
    } else if (type == msh_quadrangle) {
      for (const auto& half : split_quadrangle(read_corners<4>(element), node_tags_)) {
        add_triangle(entity, half);
      }
    } else if (type == msh_tetrahedron) {
      add_tetrahedron(element, read_corners<4>(element));
    } else if (type == msh_prism) {
      add_pieces("prism", element, split_prism(read_corners<6>(element), node_tags_));
    } else if (type == msh_pyramid) {
      add_pieces("pyramid", element, split_pyramid(read_corners<5>(element), node_tags_));
    } else {
      in_.fail(unsupported(type));
    }
  }

  void add_triangle(const Entity& entity, const std::array<int, 3>& corners) {
    has_triangles_ = true;
    for (const Index group : entity.groups) triangles_[group].push_back(corners);
  }

  [[nodiscard]] std::array<Point, 4> positions_of(const std::array<int, 4>& corners) const {
    std::array<Point, 4> x{};
    std::ranges::transform(corners, x.begin(),
                           [&](int node) { return positions_[static_cast<std::size_t>(node)]; });
    return x;
  }

  void add_pieces(std::string_view shape, Index element,
                  std::span<const std::array<int, 4>> pieces) {
    const bool is_positive = signed_volume(positions_of(pieces.front())) > 0;
    for (const auto& corners : pieces) {
      const std::array<Point, 4> x = positions_of(corners);
      if (is_degenerate(x) || (signed_volume(x) > 0) != is_positive) {
        in_.fail(fmt::format(
            "{} {} at {} is too flat or twisted to split into tetrahedra: refine the surface "
            "there, or make the boundary layer thinner",
            shape, element, to_text(x[0])));
      }
      add_tetrahedron(element, corners);
    }
  }

  void add_tetrahedron(Index element, const std::array<int, 4>& corners) {
    const std::array<Point, 4> x = positions_of(corners);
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

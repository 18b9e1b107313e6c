#include "common/mesh/hex/msh_hex_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/mesh/msh/msh_parser.h"

namespace tercet {
namespace {

// The sites of the nodes that follow the corners.
constexpr std::array quadrangle_sites{site_between(1, 2), site_between(2, 3), site_between(3, 4),
                                      site_between(4, 1), site_between(1, 3)};
constexpr std::array hexahedron_sites{
    site_between(1, 2), site_between(1, 4), site_between(1, 5), site_between(2, 3),
    site_between(2, 6), site_between(3, 4), site_between(3, 7), site_between(4, 8),
    site_between(5, 6), site_between(5, 8), site_between(6, 7), site_between(7, 8),
    site_between(1, 3), site_between(1, 6), site_between(1, 8), site_between(2, 7),
    site_between(3, 8), site_between(5, 7), site_between(1, 7)};

class MshHexParser : MshParser {
 public:
  using MshParser::MshParser;

  HexFile parse(const HexFileRequest& request) && {
    read_sections();
    file_.name = name_;
    dimension_ = cells_[3].list.empty() ? 2 : 3;
    if (has_triangles_) refuse_mixed("triangles");
    if (dimension_ == 2) require_plane();
    add_elements();
    if (dimension_ == 2) file_.shapes.extrude(request.depth);
    add_faces();
    for (const Link& link : links_) {
      if (link.dimension == static_cast<Index>(dimension_) - 1) add_link(link, request.bounding);
    }
    return std::move(file_);
  }

 private:
  struct Cell {
    Index tag = 0, entity = 0;
    std::size_t first_node = 0, node_count = 0;
  };

  // The points, lines, quadrangles or hexahedra.
  struct Cells {
    std::vector<Cell> list;
    std::vector<int> nodes;
    std::map<Index, std::vector<std::size_t>> of_group;

    [[nodiscard]] std::span<const int> nodes_of(std::size_t cell) const {
      return std::span(nodes).subspan(list[cell].first_node, list[cell].node_count);
    }
  };

  // Of an entity to its master.
  struct Link {
    struct End {
      Index entity = 0;
      std::vector<int> nodes;
    };
    Index dimension = 0;
    End copy, master;
    std::vector<double> map;  // 4 x 4 by rows, if given
  };

  [[noreturn]] void refuse_mixed(std::string_view others) const {
    refuse(
        fmt::format("the mesh has {}, and only hexahedra, or quadrangles in 2D, are supported. In "
                    "Gmsh, recombine transfinite or extruded volumes, or set "
                    "Mesh.SubdivisionAlgorithm to 2 (1 in 2D)",
                    others));
  }

  void read_element(Index element, Index type, const Entity& entity) override {
    const auto add = [&](std::size_t dimension, std::size_t node_count) {
      Cells& cells = cells_[dimension];
      if (cells.list.size() == HexFile::most_elements) in_.fail("the mesh has too many elements");
      if (dimension < 3) {
        for (const Index group : entity.groups) cells.of_group[group].push_back(cells.list.size());
      }
      cells.list.push_back({element, entity.tag, cells.nodes.size(), node_count});
      cells.nodes.resize(cells.nodes.size() + node_count);
      read_nodes_of(element, std::span(cells.nodes).last(node_count));
    };
    const auto refuse_kind = [&](std::string_view kind) {
      refuse_mixed(fmt::format("{}, such as element {}", kind, element));
    };
    switch (type) {
      case msh_point:
        return add(0, 1);
      case msh_line:
        return add(1, 2);
      case msh_line_3:
        return add(1, 3);
      case msh_quadrangle:
        return add(2, 4);
      case msh_quadrangle_8:
        return add(2, 8);
      case msh_quadrangle_9:
        return add(2, 9);
      case msh_hexahedron:
        return add(3, 8);
      case msh_hexahedron_20:
        return add(3, 20);
      case msh_hexahedron_27:
        return add(3, 27);
      case msh_triangle:
      case msh_triangle_6:  // the elements that they bound come later, and make a better message
        has_triangles_ = true;
        return add(2, type == msh_triangle ? 3 : 6);
      case msh_tetrahedron:
      case msh_tetrahedron_10:
        return refuse_kind("tetrahedra");
      case msh_prism:
      case msh_prism_15:
      case msh_prism_18:
        return refuse_kind("prisms");
      case msh_pyramid:
      case msh_pyramid_13:
      case msh_pyramid_14:
        return refuse_kind("pyramids");
      default:
        in_.fail(
            fmt::format("element {} has Gmsh type {}, and only orders 1 and 2 are supported: mesh "
                        "with gmsh -order 2",
                        element, type));
    }
  }

  // Before version 4.1 this section is always text, and a word announces the map.
  bool read_other_section(const std::string& section) override {
    if (section != "Periodic") return false;
    const bool is_text = version_ != Version::v41;
    const auto size = [&] { return is_text ? in_.text_integer() : in_.size(); };
    const auto tag = [&] { return is_text ? in_.text_integer() : in_.int32(); };
    for (Index left = in_.plausible(size(), 2, "periodic links"); left > 0; --left) {
      Link link{tag(), {tag()}, {tag()}};
      if (!is_text) {
        link.map.resize(static_cast<std::size_t>(in_.plausible(size(), 1, "numbers")));
      } else if (in_.next_is('A')) {
        in_.expect("Affine");
        link.map.resize(16);
      }
      if (!link.map.empty() && link.map.size() != 16)
        in_.fail("a periodic map must have 16 numbers");
      for (double& entry : link.map) {
        entry = is_text ? in_.text_real() : in_.real();
        if (!std::isfinite(entry)) in_.fail("a periodic map has a number that is not finite");
      }
      for (Index pairs = in_.plausible(size(), 1, "periodic nodes"); pairs > 0; --pairs) {
        link.copy.nodes.push_back(node_of(size()));
        link.master.nodes.push_back(node_of(size()));
      }
      links_.push_back(std::move(link));
    }
    return true;
  }

  [[nodiscard]] Point position(int node) const {
    return positions_[static_cast<std::size_t>(node)];
  }

  void require_plane() const {
    if (cells_[2].list.empty()) {
      refuse(
          "the mesh has no hexahedra or quadrangles. Once there are physical groups, Gmsh saves "
          "only those: add a Physical Volume (in 2D, a Physical Surface) and mesh with gmsh -3, or "
          "see if the file is truncated");
    }
    Bounds bounds;
    for (const int node : cells_[2].nodes) bounds.add(position(node));
    const bool has_volume = entities_.lower_bound({3, 0}) != entities_.end();
    if (has_volume || bounds.upper[2] - bounds.lower[2] > 1e-9 * bounds.diagonal()) {
      refuse(
          "the mesh has no hexahedra, and is not a 2D mesh in the plane of x and y. Once there are "
          "physical surfaces, Gmsh saves only physical groups: add a Physical Volume, and mesh "
          "with gmsh -3");
    }
  }

  [[nodiscard]] std::size_t corner_count() const { return std::size_t{1} << dimension_; }

  // Version 2 repeats an element for each of its groups.
  [[nodiscard]] std::vector<bool> find_repeats(const Cells& cells) const {
    std::vector<std::pair<HexVertices, std::size_t>> keyed(cells.list.size());
    for (std::size_t cell = 0; cell < keyed.size(); ++cell) {
      std::ranges::copy(cells.nodes_of(cell).first(corner_count()), keyed[cell].first.begin());
      keyed[cell].second = cell;
    }
    std::ranges::sort(keyed);
    std::vector<bool> is_repeat(keyed.size());
    for (std::size_t k = 1; k < keyed.size(); ++k) {
      is_repeat[keyed[k].second] = keyed[k].first == keyed[k - 1].first;
    }
    return is_repeat;
  }

  void add_elements() {
    const Cells cells = std::move(cells_[dimension_]);
    const std::vector<bool> is_repeat = find_repeats(cells);
    const auto sites =
        dimension_ == 2 ? std::span<const std::size_t>(quadrangle_sites) : hexahedron_sites;
    std::vector<HexVertices> vertices;
    vertices.reserve(cells.list.size());
    file_.shapes.corners.reserve(cells.list.size());
    file_.shapes.curves.reserve(cells.nodes.size() - corner_count() * cells.list.size());
    for (std::size_t cell = 0; cell < cells.list.size(); ++cell) {
      if (is_repeat[cell]) continue;
      const std::span<const int> nodes = cells.nodes_of(cell);
      for (std::size_t k = corner_count(); k < nodes.size(); ++k) {
        file_.shapes.curves.push_back(
            {.point = position(nodes[k]),
             .element = static_cast<std::uint32_t>(vertices.size()),
             .site = static_cast<std::uint8_t>(sites[k - corner_count()])});
      }
      HexVertices& own = vertices.emplace_back();
      std::array<Point, 8>& x = file_.shapes.corners.emplace_back();
      for (std::size_t k = 0; k < corner_count(); ++k) {
        const std::size_t corner = corner_of_file_corner[k];
        own[corner] = nodes[k];
        x[corner] = position(nodes[k]);
        if (dimension_ == 2) own[corner + 4] = above(nodes[k]);
      }
      file_.tags.push_back(cells.list[cell].tag);
    }
    file_.finder = FaceFinder(std::move(vertices));
  }

  [[nodiscard]] int above(int node) const { return vertex_above(node, positions_.size()); }

  // The faces that a quadrangle, or in 2D a line, lies on.
  [[nodiscard]] std::span<const int> faces_under(std::span<const int> nodes) const {
    return file_.finder.faces_on(
        dimension_ == 3 ? FaceVertices{nodes[0], nodes[1], nodes[2], nodes[3]}
                        : FaceVertices{nodes[0], nodes[1], above(nodes[0]), above(nodes[1])});
  }

  static void sort_without_repeats(std::vector<std::size_t>& faces) {
    std::ranges::sort(faces);
    faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  }

  void add_faces() {
    const Cells& sides = cells_[dimension_ - 1];
    const auto dimension = static_cast<Index>(dimension_) - 1;
    if (!sides.list.empty() && sides.of_group.empty()) refuse_lost_groups(dimension);
    for (const auto& [group, members] : sides.of_group) {
      std::vector<std::size_t>& named = file_.named_faces[group_name(dimension, group)];
      for (const std::size_t side : members) {
        const std::span<const int> faces = faces_under(sides.nodes_of(side));
        named.insert(named.end(), faces.begin(), faces.end());
      }
      sort_without_repeats(named);
    }
    std::erase_if(file_.named_faces, [](const auto& item) { return item.second.empty(); });
    for (std::size_t side = 0; side < sides.list.size(); ++side) {
      std::vector<std::size_t>& open = open_faces_of_[sides.list[side].entity];
      const std::span<const int> faces = faces_under(sides.nodes_of(side));
      if (faces.size() == 1) open.push_back(static_cast<std::size_t>(faces[0]));
    }
  }

  // Gmsh saves no elements of an entity that is in no physical group, so then its nodes must tell.
  [[nodiscard]] std::vector<std::size_t> open_faces(const Link::End& end) const {
    std::vector<std::size_t> faces;
    if (const auto found = open_faces_of_.find(end.entity); found != open_faces_of_.end()) {
      faces = found->second;
    } else {
      std::set<int> vertices;
      for (const int node : end.nodes) {
        if (node < 0) continue;
        vertices.insert(node);
        if (dimension_ == 2) vertices.insert(above(node));
      }
      for (const int vertex : vertices) {
        for (const int face : file_.finder.faces_from(vertex)) {
          const FaceVertices own = file_.finder.sorted_vertices(static_cast<std::size_t>(face));
          if (std::ranges::all_of(own, [&](int other) { return vertices.contains(other); }) &&
              file_.finder.faces_on(own).size() == 1) {
            faces.push_back(static_cast<std::size_t>(face));
          }
        }
      }
    }
    sort_without_repeats(faces);
    return faces;
  }

  // The map's translation is not used, since Mesh.ScalingFactor scales only the nodes.
  void add_link(const Link& link, const std::vector<std::string>& bounding) {
    HexFile::PeriodicLink faces{open_faces(link.master), open_faces(link.copy)};
    for (const auto& [name, named] : file_.named_faces) {
      if (std::ranges::count(bounding, name) == 0) continue;
      for (const std::vector<std::size_t>* end : {&faces.from, &faces.to}) {
        if (!end->empty() && std::ranges::binary_search(named, end->front())) return;
      }
    }
    faces.subject =
        fmt::format("{}: the periodic {} {} and {}", name_, dimension_ == 3 ? "surfaces" : "curves",
                    link.master.entity, link.copy.entity);
    const auto is_unknown = [&](const Link::End& end) {
      return end.nodes.empty() && !open_faces_of_.contains(end.entity);
    };
    if (is_unknown(link.master) || is_unknown(link.copy)) file_.unplaced_link = faces.subject;
    if (faces.from.empty() || faces.to.empty()) return;  // it only copies a mesh to or from inside
    for (std::size_t row = 0; row < dimension_ && !link.map.empty(); ++row) {
      for (std::size_t column = 0; column < dimension_; ++column) {
        if (std::abs(link.map[4 * row + column] - (row == column ? 1 : 0)) < 1e-9) continue;
        throw InputError(faces.subject +
                         " differ by a rotation or scaling, and only translations are supported");
      }
    }
    file_.periodic_links.push_back(std::move(faces));
  }

  HexFile file_;
  std::size_t dimension_ = 0;
  bool has_triangles_ = false;
  std::array<Cells, 4> cells_;  // by dimension
  std::vector<Link> links_;
  std::map<Index, std::vector<std::size_t>> open_faces_of_;  // by entity
};

}  // namespace

HexFile parse_msh_hexahedra(std::string_view bytes, const std::string& name,
                            const HexFileRequest& request) {
  return MshHexParser(bytes, name).parse(request);
}

}  // namespace tercet

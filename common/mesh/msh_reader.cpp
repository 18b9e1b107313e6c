#include "common/mesh/msh_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/mesh/msh_cursor.h"

namespace tercet {
namespace {

// Gmsh's element types.
constexpr Index line_type = 1;
constexpr Index triangle_type = 2;
constexpr Index tetrahedron_type = 4;
constexpr Index point_type = 15;

constexpr std::size_t most_items = 500'000'000;  // four corners of each still fit an int

enum class Version { v2, v40, v41 };

std::string unsupported(Index type) {
  const char* name = "higher-order elements";
  if (type == 3) name = "quadrangles, as hexahedra and prisms have";
  if (type == 5) name = "hexahedra";
  if (type == 6) name = "prisms";
  if (type == 7) name = "pyramids";
  if ((type >= 8 && type <= 14) || (type >= 16 && type <= 19)) name = "quadratic elements";
  return fmt::format("the mesh has {} (Gmsh type {}), and only linear tetrahedra are supported",
                     name, type);
}

class MshParser {
 public:
  MshParser(std::string_view bytes, const std::string& name) : in_(bytes, name) {
    mesh_.name = name;
  }

  MeshFile parse() && {
    read_format();
    while (!in_.at_end()) {
      const std::string_view word = in_.word();
      if (!word.starts_with('$')) in_.fail(fmt::format("expected a $Section, not {}", quote(word)));
      read_section(std::string(word.substr(1)));
    }
    name_faces();
    return std::move(mesh_);
  }

 private:
  void read_format() {
    const std::string_view first = in_.at_end() ? "" : in_.word();
    if (first == "version") in_.fail("this is a Git LFS pointer, not a mesh: run git lfs pull");
    if (first == "$Comments") {
      in_.skip_past("$MeshFormat");
    } else if (first != "$MeshFormat") {
      in_.fail(
          "this is not a Gmsh MSH file, which begins with $MeshFormat (for a SimVascular "
          "mesh, run scripts/import-simvascular)");
    }
    const std::string_view text = in_.word();
    const double number = parse_number(text).value_or(0);
    if (number != 4 && number != 4.1 && (number < 2 || number > 2.2)) {
      in_.fail(
          fmt::format("MSH version {} is not supported: save the mesh as 4.1 or 2.2", quote(text)));
    }
    version_ = number == 4.1 ? Version::v41 : number == 4 ? Version::v40 : Version::v2;
    const bool binary = in_.text_integer() != 0;
    if (in_.text_integer() != 8 && binary) in_.fail("a binary file must have a data size of 8");
    in_.rest_of_line();
    if (binary) in_.begin_binary();
    in_.expect("$EndMeshFormat");
  }

  void read_section(const std::string& section) {
    in_.rest_of_line();
    if (section == "PhysicalNames") {
      read_names();
    } else if (section == "Entities" && version_ != Version::v2) {
      read_entities(false);
    } else if (section == "PartitionedEntities" && version_ != Version::v2) {
      read_partitions();
    } else if (section == "Nodes" || section == "ParametricNodes") {
      version_ == Version::v2 ? read_nodes_2(section != "Nodes") : read_nodes_4();
    } else if (section == "Elements") {
      version_ == Version::v2 ? read_elements_2() : read_elements_4();
    } else {
      in_.skip_past("$End" + section);
      return;
    }
    in_.expect("$End" + section);
  }

  void read_names() {
    for (Index left = in_.plausible(in_.text_integer(), 1, "names"); left > 0; --left) {
      const Index first = in_.text_integer();
      const bool has_dimension = !in_.next_is('"');  // version 2.0 has none
      const Index dimension = has_dimension ? first : 2;
      const Index group = has_dimension ? in_.text_integer() : first;
      const std::string_view line = in_.rest_of_line();
      const std::size_t open = line.find('"');
      const std::size_t close = line.rfind('"');
      if (open == close) in_.fail("the name on the line before must be in double quotes");
      if (dimension == 2) names_[group] = line.substr(open + 1, close - open - 1);
    }
  }

  std::vector<Index> read_tags() {
    std::vector<Index> tags(static_cast<std::size_t>(in_.plausible(in_.size(), 1, "tags")));
    for (Index& tag : tags) tag = in_.int32();
    return tags;
  }

  // Of a node or an element.
  Index read_tag() { return version_ == Version::v41 ? in_.size() : in_.int32(); }

  // An entity's dimension and tag, which version 4.0 has the other way round.
  std::pair<Index, Index> read_entity() {
    const Index first = in_.int32();
    const Index second = in_.int32();
    return version_ == Version::v41 ? std::pair(first, second) : std::pair(second, first);
  }

  // Returns the partitions that have a volume. A surface between two partitions is part of a
  // volume, and has that volume's groups, so it is no face.
  std::set<Index> read_entities(bool is_partitioned) {
    std::set<Index> partitions;
    std::array<Index, 4> counts{};
    for (Index& count : counts) count = in_.plausible(in_.size(), 5, "entities");
    for (Index dimension = 0; const Index count : counts) {
      for (Index k = 0; k < count; ++k) {
        const Index entity = in_.int32();
        Index parent_dimension = dimension;
        if (is_partitioned) {
          parent_dimension = in_.int32();
          in_.int32();  // the parent's tag
          const std::vector<Index> own = read_tags();
          if (dimension == 3) partitions.insert(own.begin(), own.end());
        }
        skip_reals(dimension == 0 && version_ == Version::v41 ? 3 : 6);
        const std::vector<Index> groups = read_tags();
        if (dimension == 2 && parent_dimension == 2) groups_of_surface_[entity] = groups;
        if (dimension > 0) read_tags();
      }
      ++dimension;
    }
    return partitions;
  }

  void read_partitions() {
    const Index count = in_.size();
    for (Index left = 2 * in_.plausible(in_.size(), 2, "ghost entities"); left > 0; --left)
      in_.int32();
    if (read_entities(true).size() == 1 && count > 1) {
      in_.fail(fmt::format(
          "the file holds one of {} partitions: save them all in one file, without -part_split",
          count));
    }
  }

  void add_node_tag(Index tag) {
    if (mesh_.node_tags.size() == most_items) in_.fail("the mesh has too many nodes");
    if (!node_of_tag_.try_emplace(tag, static_cast<int>(mesh_.node_tags.size())).second) {
      in_.fail(fmt::format("node {} is given twice", tag));
    }
    mesh_.node_tags.push_back(tag);
  }

  void read_position() {
    const Point position{in_.real(), in_.real(), in_.real()};
    if (!std::isfinite(dot(position, position))) in_.fail("a coordinate is not finite");
    mesh_.positions.push_back(position);
  }

  // A count that is text even in a binary file.
  Index count_line(Index numbers_each, std::string_view items) {
    const Index count = in_.plausible(in_.text_integer(), numbers_each, items);
    in_.rest_of_line();
    return count;
  }

  void skip_reals(Index count) {
    for (Index k = 0; k < count; ++k) in_.real();
  }

  void read_nodes_2(bool is_parametric) {
    for (Index left = count_line(4, "nodes"); left > 0; --left) {
      add_node_tag(in_.int32());
      read_position();
      if (!is_parametric) continue;
      const Index dimension = in_.int32();
      in_.int32();  // the entity
      skip_reals(dimension < 3 ? dimension : 0);
    }
  }

  // Reads the header of a section of version 4, then its blocks. `read_block` returns its number of
  // items.
  template <class ReadBlock>
  void read_blocks(std::string_view items, Index numbers_each, const ReadBlock& read_block) {
    const Index blocks = in_.plausible(in_.size(), 4, "blocks");
    const Index count = in_.plausible(in_.size(), numbers_each, items);
    if (version_ == Version::v41) {
      in_.size();  // the least and greatest tags
      in_.size();
    }
    Index found = 0;
    for (Index block = 0; block < blocks; ++block) found += read_block();
    if (found != count) {
      in_.fail(fmt::format("the header counts {} {}, but there are {}", count, items, found));
    }
  }

  void read_nodes_4() {
    read_blocks("nodes", 4, [&] {
      const Index dimension = read_entity().first;
      const Index parameters = in_.int32() != 0 ? dimension : 0;
      const Index count = in_.plausible(in_.size(), 4, "nodes");
      for (Index k = 0; k < count && version_ == Version::v41; ++k) add_node_tag(read_tag());
      for (Index k = 0; k < count; ++k) {
        if (version_ == Version::v40) add_node_tag(read_tag());
        read_position();
        skip_reals(parameters);
      }
      return count;
    });
  }

  template <std::size_t Count>
  std::array<int, Count> read_corners(Index element) {
    std::array<int, Count> corners{};
    for (int& corner : corners) {
      const Index tag = read_tag();
      const auto found = node_of_tag_.find(tag);
      if (found == node_of_tag_.end()) {
        in_.fail(fmt::format("element {} uses node {}, which the file lacks", element, tag));
      }
      corner = found->second;
    }
    return corners;
  }

  void read_element(Index element, Index type, const std::vector<Index>& groups) {
    if (type == point_type) {
      read_corners<1>(element);
    } else if (type == line_type) {
      read_corners<2>(element);
    } else if (type == triangle_type) {
      const std::array<int, 3> corners = read_corners<3>(element);
      has_triangles_ = true;
      for (const Index group : groups) {
        // A negative group reverses the orientation, which is not trusted anyway.
        if (group != 0)
          triangles_[std::abs(std::max<Index>(group, -most_groups))].push_back(corners);
      }
    } else if (type == tetrahedron_type) {
      add_tetrahedron(element, read_corners<4>(element));
    } else {
      in_.fail(unsupported(type));
    }
  }

  void add_tetrahedron(Index element, const std::array<int, 4>& corners) {
    std::array<Point, 4> x{};
    std::ranges::transform(corners, x.begin(), [&](int node) {
      return mesh_.positions[static_cast<std::size_t>(node)];
    });
    if (is_degenerate(x)) {
      in_.fail(fmt::format("element {} at {} is degenerate: its volume is zero", element,
                           to_text(x[0])));
    }
    if (mesh_.tetrahedra.size() == most_items) in_.fail("the mesh has too many tetrahedra");
    mesh_.tetrahedra.push_back(corners);
  }

  // As text each element has a header, and in binary each run of like elements.
  void read_elements_2() {
    std::vector<Index> group(1);
    for (Index left = count_line(2, "elements"); left > 0;) {
      Index element = in_.is_binary() ? 0 : in_.int32();
      const Index type = in_.int32();
      const Index run = in_.is_binary() ? in_.int32() : 1;
      const Index tags = in_.plausible(in_.int32(), 1, "tags");
      if (run < 1 || run > left) in_.fail("the section holds more than its header counts");
      for (Index k = 0; k < run; ++k, --left) {
        if (in_.is_binary()) element = in_.int32();
        group[0] = tags > 0 ? in_.int32() : 0;
        for (Index tag = 1; tag < tags; ++tag) in_.int32();
        read_element(element, type, group);
      }
    }
  }

  void read_elements_4() {
    read_blocks("elements", 2, [&] {
      const std::vector<Index>& groups = groups_of_surface_[read_entity().second];
      const Index type = in_.int32();
      const Index count = in_.plausible(in_.size(), 2, "elements");
      for (Index k = 0; k < count; ++k) read_element(read_tag(), type, groups);
      return count;
    });
  }

  void name_faces() {
    const auto refuse = [&](const char* cause) { throw InputError(mesh_.name + ": " + cause); };
    if (mesh_.tetrahedra.empty()) {
      refuse(
          triangles_.empty()
              ? "the mesh has no tetrahedra: mesh it with gmsh -3, or see if the file is truncated"
              : "the mesh has no tetrahedra. Once there are physical surfaces, Gmsh saves only "
                "physical groups: add a Physical Volume, and mesh with gmsh -3");
    }
    if (triangles_.empty()) {
      refuse(has_triangles_ && !names_.empty() && version_ == Version::v2
                 ? "every physical tag is 0, as -save_all leaves them in MSH 2.2: save without it"
                 : "the mesh has no named faces: put its boundary in Physical Surface groups");
    }
    for (const auto& [group, triangles] : triangles_) {
      auto& face = mesh_.faces[names_[group].empty() ? std::to_string(group) : names_[group]];
      face.insert(face.end(), triangles.begin(), triangles.end());
    }
  }

  static constexpr Index most_groups = std::numeric_limits<Index>::max();

  MshCursor in_;
  MeshFile mesh_;
  Version version_ = Version::v2;
  bool has_triangles_ = false;
  std::unordered_map<Index, int> node_of_tag_;
  std::map<Index, std::string> names_;  // of surface groups
  std::map<Index, std::vector<Index>> groups_of_surface_;
  std::map<Index, std::vector<std::array<int, 3>>> triangles_;  // by group
};

}  // namespace

MeshFile parse_msh(std::string_view bytes, const std::string& name) {
  refuse_utf16(bytes, name);
  refuse_lone_returns(bytes, name);
  return MshParser(without_bom(bytes), name).parse();
}

}  // namespace tercet

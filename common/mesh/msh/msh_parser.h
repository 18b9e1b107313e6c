// Gmsh's MSH format, versions 2.0 to 2.2, 4.0 and 4.1, in ASCII or binary.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/base/point.h"
#include "common/mesh/msh/msh_cursor.h"

namespace tercet {

// Gmsh's element types.
enum MshType : Index {
  msh_line = 1,
  msh_triangle = 2,
  msh_quadrangle = 3,
  msh_tetrahedron = 4,
  msh_hexahedron = 5,
  msh_prism = 6,
  msh_pyramid = 7,
  msh_line_3 = 8,
  msh_triangle_6 = 9,
  msh_quadrangle_9 = 10,
  msh_tetrahedron_10 = 11,
  msh_hexahedron_27 = 12,
  msh_prism_18 = 13,
  msh_pyramid_14 = 14,
  msh_point = 15,
  msh_quadrangle_8 = 16,
  msh_hexahedron_20 = 17,
  msh_prism_15 = 18,
  msh_pyramid_13 = 19
};

// Reads all but the elements' nodes, which the class for each kind of mesh does. Throws InputError
// with the name, the line or byte, and the cause.
class MshParser {
 public:
  MshParser(std::string_view bytes, const std::string& name);
  virtual ~MshParser() = default;

 protected:
  enum class Version { v2, v40, v41 };

  // A point, curve, surface or volume of the geometry.
  struct Entity {
    Index tag = 0;              // before any partition
    std::vector<Index> groups;  // physical
  };

  static constexpr std::size_t most_items = 500'000'000;  // four corners of each still fit an int

  void read_sections();

  // Must read the element's nodes, or fail.
  virtual void read_element(Index element, Index type, const Entity& entity) = 0;
  void read_nodes_of(Index element, std::span<int> nodes);

  // Returns false to have it skipped.
  virtual bool read_other_section(const std::string& /*section*/) { return false; }

  [[nodiscard]] int node_of(Index tag) const;  // its place in positions_, or -1

  // A group without a name goes by its number.
  [[nodiscard]] std::string group_name(Index dimension, Index group) const;

  // For when no element of this dimension has a group. Throws if the file shows that some had.
  void refuse_lost_groups(Index dimension) const;

  // For a cause that has no place in the file.
  [[noreturn]] void refuse(std::string_view cause) const;

  MshCursor in_;
  const std::string& name_;
  Version version_ = Version::v2;
  std::vector<Point> positions_;
  std::vector<Index> node_tags_;
  std::map<std::pair<Index, Index>, Entity> entities_;  // by dimension and tag; none in version 2

 private:
  void read_format();
  void read_section(const std::string& section);
  void read_names();
  std::vector<Index> read_tags();
  Index read_tag();
  std::pair<Index, Index> read_entity();
  std::set<Index> read_entities(bool is_partitioned);
  void read_partitions();
  void add_node_tag(Index tag);
  void read_position();
  Index count_line(Index numbers_each, std::string_view items);
  void skip_reals(Index count);
  void read_nodes_2(bool is_parametric);
  template <class ReadBlock>
  void read_blocks(std::string_view items, Index numbers_each, const ReadBlock& read_block);
  void read_nodes_4();
  void read_elements_2();
  void read_elements_4();

  std::vector<int> node_of_low_tag_;                      // -1 where there is none
  std::unordered_map<Index, int> node_of_tag_;            // for tags far above the number of nodes
  std::map<std::pair<Index, Index>, std::string> names_;  // by dimension and group
};

}  // namespace tercet

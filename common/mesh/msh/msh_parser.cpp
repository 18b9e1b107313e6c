#include "common/mesh/msh/msh_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

// Group 0 is none. A negative group reverses the orientation, which is not trusted anyway.
void add_group(std::vector<Index>& groups, Index group) {
  if (group != 0) groups.push_back(std::abs(std::max(group, -std::numeric_limits<Index>::max())));
}

}  // namespace

MshParser::MshParser(std::string_view bytes, const std::string& name)
    : in_(without_bom(bytes), name), name_(name) {
  refuse_utf16(bytes, name);
  refuse_lone_returns(bytes, name);
}

void MshParser::read_sections() {
  read_format();
  while (!in_.at_end()) {
    const std::string_view word = in_.word();
    if (!word.starts_with('$')) in_.fail(fmt::format("expected a $Section, not {}", quote(word)));
    read_section(std::string(word.substr(1)));
  }
}

int MshParser::node_of(Index tag) const {
  if (tag >= 0 && tag < std::ssize(node_of_low_tag_) &&
      node_of_low_tag_[static_cast<std::size_t>(tag)] >= 0)
    return node_of_low_tag_[static_cast<std::size_t>(tag)];
  const auto found = node_of_tag_.find(tag);
  return found == node_of_tag_.end() ? -1 : found->second;
}

void MshParser::read_nodes_of(Index element, std::span<int> nodes) {
  for (int& node : nodes) {
    const Index tag = read_tag();
    node = node_of(tag);
    if (node < 0)
      in_.fail(fmt::format("element {} uses node {}, which the file lacks", element, tag));
  }
}

std::string MshParser::group_name(Index dimension, Index group) const {
  const auto found = names_.find({dimension, group});
  return found == names_.end() || found->second.empty() ? std::to_string(group) : found->second;
}

void MshParser::refuse_lost_groups(Index dimension) const {
  const auto has_dimension = [&](const auto& name) { return name.first.first == dimension; };
  if (version_ == Version::v2 && std::ranges::any_of(names_, has_dimension)) {
    refuse("every physical tag is 0, as -save_all leaves them in MSH 2.2: save without it");
  }
}

void MshParser::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

void MshParser::read_format() {
  const std::string_view first = in_.at_end() ? "" : in_.word();
  if (first == "version") in_.fail("this is a Git LFS pointer, not a mesh: run git lfs pull");
  if (first == "$NOD") in_.fail("this is MSH version 1: save the mesh as 4.1 or 2.2");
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

void MshParser::read_section(const std::string& section) {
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
  } else if (!read_other_section(section)) {
    in_.skip_past("$End" + section);
    return;
  }
  in_.expect("$End" + section);
}

void MshParser::read_names() {
  for (Index left = in_.plausible(in_.text_integer(), 1, "names"); left > 0; --left) {
    const Index first = in_.text_integer();
    const bool has_dimension = !in_.next_is('"');  // version 2.0 has none
    const Index dimension = has_dimension ? first : 2;
    const Index group = has_dimension ? in_.text_integer() : first;
    const std::string_view line = in_.rest_of_line();
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    if (open == close) in_.fail("the name on the line before must be in double quotes");
    names_[{dimension, group}] = line.substr(open + 1, close - open - 1);
  }
}

std::vector<Index> MshParser::read_tags() {
  std::vector<Index> tags(static_cast<std::size_t>(in_.plausible(in_.size(), 1, "tags")));
  for (Index& tag : tags) tag = in_.int32();
  return tags;
}

// Of a node or an element.
Index MshParser::read_tag() { return version_ == Version::v41 ? in_.size() : in_.int32(); }

// An entity's dimension and tag, which version 4.0 has the other way round.
std::pair<Index, Index> MshParser::read_entity() {
  const Index first = in_.int32();
  const Index second = in_.int32();
  return version_ == Version::v41 ? std::pair(first, second) : std::pair(second, first);
}

// Returns the partitions of the volumes, or in 2D of the surfaces. A surface between two partitions
// is part of a volume, and has that volume's groups, so it is no face.
std::set<Index> MshParser::read_entities(bool is_partitioned) {
  std::set<Index> partitions;
  std::array<Index, 4> counts{};
  for (Index& count : counts) count = in_.plausible(in_.size(), 5, "entities");
  const Index highest = counts[3] > 0 ? 3 : 2;
  for (Index dimension = 0; const Index count : counts) {
    for (Index k = 0; k < count; ++k) {
      const Index entity = in_.int32();
      Index parent_dimension = dimension;
      Index parent = entity;
      if (is_partitioned) {
        parent_dimension = in_.int32();
        parent = in_.int32();
        const std::vector<Index> own = read_tags();
        if (dimension == highest) partitions.insert(own.begin(), own.end());
      }
      skip_reals(dimension == 0 && version_ == Version::v41 ? 3 : 6);
      std::vector<Index> groups;
      for (const Index group : read_tags()) add_group(groups, group);
      if (dimension == parent_dimension) entities_[{dimension, entity}] = {parent, groups};
      if (dimension > 0) read_tags();
    }
    ++dimension;
  }
  return partitions;
}

void MshParser::read_partitions() {
  const Index count = in_.size();
  for (Index left = 2 * in_.plausible(in_.size(), 2, "ghost entities"); left > 0; --left)
    in_.int32();
  if (read_entities(true).size() == 1 && count > 1) {
    in_.fail(fmt::format(
        "the file holds one of {} partitions: save them all in one file, without -part_split",
        count));
  }
}

void MshParser::add_node_tag(Index tag) {
  if (node_tags_.size() == most_items) in_.fail("the mesh has too many nodes");
  if (node_of(tag) >= 0) in_.fail(fmt::format("node {} is given twice", tag));
  const auto node = static_cast<int>(node_tags_.size());
  if (tag >= 0 && tag < 4 * Index{node} + 100'000) {
    const auto place = static_cast<std::size_t>(tag);
    if (place >= node_of_low_tag_.size()) node_of_low_tag_.resize(place + 1, -1);
    node_of_low_tag_[place] = node;
  } else {
    node_of_tag_[tag] = node;
  }
  node_tags_.push_back(tag);
}

void MshParser::read_position() {
  const Point position{in_.real(), in_.real(), in_.real()};
  if (!std::isfinite(dot(position, position))) in_.fail("a coordinate is not finite");
  positions_.push_back(position);
}

// A count that is text even in a binary file.
Index MshParser::count_line(Index numbers_each, std::string_view items) {
  const Index count = in_.plausible(in_.text_integer(), numbers_each, items);
  in_.rest_of_line();
  return count;
}

void MshParser::skip_reals(Index count) {
  for (Index k = 0; k < count; ++k) in_.real();
}

void MshParser::read_nodes_2(bool is_parametric) {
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
void MshParser::read_blocks(std::string_view items, Index numbers_each,
                            const ReadBlock& read_block) {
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

void MshParser::read_nodes_4() {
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

// As text each element has a header, and in binary each run of like elements.
void MshParser::read_elements_2() {
  Entity entity;
  std::set<Index> partitions;
  for (Index left = count_line(2, "elements"); left > 0;) {
    Index element = in_.is_binary() ? 0 : in_.int32();
    const Index type = in_.int32();
    const Index run = in_.is_binary() ? in_.int32() : 1;
    const Index tags = in_.plausible(in_.int32(), 1, "tags");
    if (run < 1 || run > left) in_.fail("the section holds more than its header counts");
    for (Index k = 0; k < run; ++k, --left) {
      if (in_.is_binary()) element = in_.int32();
      entity.groups.clear();
      if (tags > 0) add_group(entity.groups, in_.int32());
      entity.tag = tags > 1 ? in_.int32() : 0;
      for (Index tag = 2; tag < tags; ++tag) {  // a count of partitions, and first its own
        if (const Index value = in_.int32(); tag == 3 && value != 0) partitions.insert(value);
      }
      read_element(element, type, entity);
    }
  }
  if (partitions.size() == 1)
    in_.fail("the file holds one partition: save them all in one file, without -part_split");
}

void MshParser::read_elements_4() {
  read_blocks("elements", 2, [&] {
    const Entity& entity = entities_[read_entity()];
    const Index type = in_.int32();
    const Index count = in_.plausible(in_.size(), 2, "elements");
    for (Index k = 0; k < count; ++k) read_element(read_tag(), type, entity);
    return count;
  });
}

}  // namespace tercet

#include "common/mesh/tet/indexed_tet_mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/base/error.h"
#include "common/base/files.h"

namespace tercet {

bool is_indexed_mesh(const std::filesystem::path& path) {
  if (path.extension() == indexed_mesh_extension) return true;
  if (std::error_code absent; !is_regular_file(path, absent)) return false;  // a pipe reads once
  indexed::Word first = 0;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&first), sizeof first);
  return first == indexed::magic;
}

IndexedTetMesh::IndexedTetMesh(const std::filesystem::path& path) : FileTetMesh(path.string()) {
  using namespace indexed;
  require_readable(path);
  std::error_code unknown;
  const std::uintmax_t bytes = file_size(path, unknown);
  if (unknown) refuse("an indexed mesh must be a regular file");
  file_.open(path, std::ios::binary);
  if (bytes >= sizeof(Word) && read_words(0, 1).front() != magic)
    refuse("this is not a mesh that tercet-vms-mesh wrote, or its first bytes are damaged");
  if (bytes < preamble_size * sizeof(Word))
    refuse(fmt::format("the file is truncated: it has only {} bytes", bytes));
  const Words preamble = read_words(0, preamble_size);
  if (preamble[version_word] != version) {
    refuse(fmt::format("the file has format version {}, and this program reads version {}",
                       preamble[version_word], version));
  }
  header_words_ = preamble[header_length];
  file_words_ = preamble[file_length];
  if (header_words_ > file_words_) refuse_damage("its header", "is longer than the file");
  // A wrong length in a whole header is damage, which its checksum tells from truncation.
  if (header_words_ <= bytes / sizeof(Word)) {
    const Words header = read_words(0, header_words_);
    try {
      summary_ = decode_header(header);
    } catch (const InputError& error) {
      refuse_damage("its header", error.what());
    }
  }
  if (file_words_ != bytes / sizeof(Word) || bytes % sizeof(Word) != 0) {
    refuse(fmt::format("the file is {}: it has {} bytes, and should have {}",
                       file_words_ > bytes / sizeof(Word) ? "truncated" : "too long", bytes,
                       file_words_ * sizeof(Word)));
  }
}

void IndexedTetMesh::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

void IndexedTetMesh::refuse_damage(std::string_view place, std::string_view cause) const {
  refuse(
      fmt::format("the file is damaged: {} {}. Make it again with tercet-vms-mesh", place, cause));
}

indexed::Words IndexedTetMesh::read_words(indexed::Word first, indexed::Word end) {
  indexed::Words words(end - first);
  const auto offset = static_cast<std::streamoff>(first * sizeof(indexed::Word));
  if (file_.tellg() != offset) file_.seekg(offset);  // a seek would empty the buffer
  file_.read(reinterpret_cast<char*>(words.data()),
             static_cast<std::streamsize>(std::span(words).size_bytes()));
  if (!file_) refuse(fmt::format("the file cannot be read from byte {} on", offset));
  return words;
}

void IndexedTetMesh::distribute(const Communicator& world) {
  world.together([&] { read_part(world.rank(), world.size()); });
}

void IndexedTetMesh::read_part(int rank, int ranks) {
  ranks_ = ranks;
  const Index first = first_block(rank), end = first_block(rank + 1);
  first_own_element_ = first_element(first);
  const indexed::Words offsets = read_words(header_words_ + static_cast<indexed::Word>(first),
                                            header_words_ + static_cast<indexed::Word>(end) + 1);
  if (!std::ranges::is_sorted(offsets) || offsets.back() > file_words_)
    refuse_damage("its index", "is out of order");
  elements_.reserve(static_cast<std::size_t>(first_element(end) - first_own_element_));
  for (Index block = first; block < end; ++block) {
    const auto k = static_cast<std::size_t>(block - first);
    const indexed::Words record = read_words(offsets[k], offsets[k + 1]);
    try {
      keep(indexed::decode_block(record, block, summary_));
    } catch (const InputError& error) {
      refuse_damage(fmt::format("block {}, at byte {},", block, offsets[k] * sizeof(indexed::Word)),
                    error.what());
    }
  }
  file_.close();
}

void IndexedTetMesh::keep(const indexed::Block& block) {
  for (const indexed::Node& node : block.nodes) {
    if (!places_.try_emplace(node.mesh_node, nodes_.size()).second) continue;
    nodes_.push_back({node.position, node.number, node.piece});
    for (const Index other : node.blocks) blocks_at_.items.push_back(static_cast<int>(other));
    blocks_at_.end_key();
  }
  const auto node = [&](int corner) {
    return static_cast<int>(block.nodes[static_cast<std::size_t>(corner)].mesh_node);
  };
  for (const auto& [a, b, c, d] : block.elements)
    elements_.push_back({node(a), node(b), node(c), node(d)});
  for (const auto& [face, number, corners] : block.triangles) {
    triangles_[summary_.faces[static_cast<std::size_t>(face)]][number] = {
        node(corners[0]), node(corners[1]), node(corners[2])};
  }
}

void IndexedTetMesh::block_elements(Index block, std::vector<Tetrahedron>& elements) const {
  elements.clear();
  for (Index element = first_element(block); element < first_element(block + 1); ++element) {
    const auto [a, b, c, d] = elements_.at(static_cast<std::size_t>(element - first_own_element_));
    elements.push_back({a, b, c, d});
  }
}

void IndexedTetMesh::blocks_at(Index node, std::vector<Index>& blocks) const {
  const std::span<const int> found = blocks_at_[places_.at(node)];
  blocks.assign(found.begin(), found.end());
}

Index IndexedTetMesh::first_block(int rank) const {
  return first_block_of(divide_up(rank * tile_count(), ranks_));
}

int IndexedTetMesh::owner(Index block) const {
  return static_cast<int>(tile_of(block) * ranks_ / tile_count());
}

std::vector<Index> IndexedTetMesh::blocks_of(int rank) const {
  std::vector<Index> blocks(static_cast<std::size_t>(first_block(rank + 1) - first_block(rank)));
  std::iota(blocks.begin(), blocks.end(), first_block(rank));
  return blocks;
}

void IndexedTetMesh::for_each_triangle(const std::string& face, int /*rank*/,
                                       const TriangleVisit& visit) const {
  const auto found = triangles_.find(face);
  if (found == triangles_.end()) return;
  for (const auto& [number, corners] : found->second) visit(number, corners);
}

}  // namespace tercet

#include "common/mesh/tet/indexed_writer.h"

#include <algorithm>
#include <unordered_map>

#include "common/base/files.h"
#include "common/io/draft.h"
#include "common/mesh/tet/indexed_format.h"

namespace tercet {
namespace {

class BlockEncoder {
 public:
  explicit BlockEncoder(const StoredTetMesh& mesh)
      : mesh_(mesh), triangles_(static_cast<std::size_t>(mesh.block_count())) {
    std::vector<Index> blocks;
    for (int face = 0; const std::string& name : mesh.face_names()) {
      mesh.for_each_triangle(name, 0, [&](Index number, const Triangle& corners) {
        const Touching triangle{face, number, corners};
        for (const Index node : corners) {
          mesh.blocks_at(node, blocks);
          for (const Index block : blocks) {
            std::vector<Touching>& list = triangles_[static_cast<std::size_t>(block)];
            if (list.empty() || list.back() != triangle) list.push_back(triangle);
          }
        }
      });
      ++face;
    }
  }

  [[nodiscard]] indexed::Words encode(Index number) const {
    indexed::Block block;
    std::unordered_map<Index, int> places;
    const auto place_of = [&](Index node) {
      const auto [entry, is_new] = places.try_emplace(node, static_cast<int>(places.size()));
      if (is_new) {
        block.nodes.push_back(
            {node, mesh_.node_number(node), mesh_.piece_of(node), mesh_.position(node)});
        mesh_.blocks_at(node, block.nodes.back().blocks);
      }
      return entry->second;
    };
    std::vector<Tetrahedron> elements;
    mesh_.block_elements(number, elements);
    block.elements.reserve(elements.size());
    for (const auto& [a, b, c, d] : elements)
      block.elements.push_back({place_of(a), place_of(b), place_of(c), place_of(d)});
    for (const auto& [face, in_face, corners] : triangles_[static_cast<std::size_t>(number)]) {
      block.triangles.push_back(
          {face, in_face, {place_of(corners[0]), place_of(corners[1]), place_of(corners[2])}});
    }
    return indexed::encode_block(block, number, mesh_.summary());
  }

 private:
  struct Touching {
    int face;
    Index number;
    Triangle corners;

    bool operator==(const Touching&) const = default;
  };

  const StoredTetMesh& mesh_;
  std::vector<std::vector<Touching>> triangles_;  // by block
};

}  // namespace

// The blocks are encoded twice, first for their sizes, so that the file is never held whole.
void write_indexed_mesh(const StoredTetMesh& mesh, const std::filesystem::path& path) {
  Draft draft(path);
  const BlockEncoder blocks(mesh);
  indexed::Words offsets(static_cast<std::size_t>(mesh.block_count()) + 1);
  offsets[0] = indexed::encode_header(mesh.summary(), 0).size() + offsets.size();
  for (std::size_t block = 0; block + 1 < offsets.size(); ++block)
    offsets[block + 1] = offsets[block] + blocks.encode(static_cast<Index>(block)).size();
  draft.reserve(static_cast<Index>(offsets.back() * sizeof(indexed::Word)));

  OutputFile file(draft.place());
  const auto write = [&](const indexed::Words& words) {
    file.write({reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes()});
  };
  write(indexed::encode_header(mesh.summary(), offsets.back()));
  write(offsets);
  for (Index block = 0; block < mesh.block_count(); ++block) write(blocks.encode(block));
  file.flush();
  draft.publish();
}

}  // namespace tercet

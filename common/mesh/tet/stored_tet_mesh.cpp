#include "common/mesh/tet/stored_tet_mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/mesh/partition.h"
#include "common/mesh/tet/tet_topology.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

std::string checksum_of_mesh(const MeshFile& file) {
  Checksum sum;
  int field = 0;
  const auto add = [&](const auto& items) {
    for (Index index = 0; const auto& item : items) {
      for (const auto value : item) sum.add(field, index++, static_cast<double>(value));
    }
    ++field;
  };
  add(file.positions);
  add(file.tetrahedra);
  for (const auto& [name, triangles] : file.faces) add(triangles);
  return sum.of_this_rank();
}

Adjacency blocks_at_nodes(const MeshFile& file) {
  return {file.positions.size(), [&](const auto& add) {
            std::vector<int> last_block(file.positions.size(), -1);
            for (std::size_t element = 0; element < file.tetrahedra.size(); ++element) {
              const auto block = static_cast<int>(element / most_in_block);
              for (const int node : file.tetrahedra[element]) {
                if (std::exchange(last_block[static_cast<std::size_t>(node)], block) != block)
                  add(node, block);
              }
            }
          }};
}

}  // namespace

StoredTetMesh::StoredTetMesh(MeshFile file) : FileTetMesh(file.name), file_(std::move(file)) {
  clean_nodes(file_);
  clean_tetrahedra(file_);
  sort_into_blocks(file_);
  orient_faces();
  summarise_faces();
  auto pieces = std::async([&] { return pieces_of(file_); });
  blocks_at_ = blocks_at_nodes(file_);
  summary_.checksum = checksum_of_mesh(file_);
  pieces_ = pieces.get();
  summary_.elements = std::ssize(file_.tetrahedra);
  summary_.nodes = std::ssize(file_.positions);
  summary_.pieces = std::ranges::max(pieces_) + 1;
  owners_.resize(static_cast<std::size_t>(block_count()));
}

void StoredTetMesh::orient_faces() {
  const auto boundary = boundary_of(file_);
  auto unnamed = boundary;
  for (auto& [name, triangles] : file_.faces) {
    std::set<std::array<int, 3>> outward;
    for (std::array<int, 3> corners : triangles) {
      std::ranges::sort(corners);
      if (const auto found = boundary.find(corners); found != boundary.end()) {
        outward.insert(found->second);
        unnamed.erase(corners);
      }
    }
    triangles.assign(outward.begin(), outward.end());
    if (triangles.empty()) summary_.inner_faces.push_back(name);
  }
  for (const std::string& name : inner_faces()) file_.faces.erase(name);
  if (unnamed.empty()) return;
  const auto [a, b, c] = unnamed.begin()->first;
  throw InputError(fmt::format(
      "{}: no named face holds {} of the boundary, which would act as an outlet; one is at {}. Put "
      "every outer surface in a Physical Surface",
      file_.name, count_of(std::ssize(unnamed), "triangle"),
      to_text(1.0 / 3 * (position(a) + position(b) + position(c)))));
}

void StoredTetMesh::summarise_faces() {
  std::map<std::array<int, 3>, std::vector<int>> faces_of;
  for (const auto& [name, triangles] : file_.faces) {
    for (const std::array<int, 3>& triangle : triangles)
      faces_of[triangle].push_back(static_cast<int>(summary_.faces.size()));
    summary_.faces.push_back(name);
  }
  std::set<std::vector<int>> sets;
  for (const auto& [triangle, faces] : faces_of) sets.insert(faces);
  summary_.face_sets.assign(sets.begin(), sets.end());
}

int StoredTetMesh::piece_of(Index node) const { return pieces_[static_cast<std::size_t>(node)]; }

Point StoredTetMesh::position(Index node) const {
  return file_.positions[static_cast<std::size_t>(node)];
}

Index StoredTetMesh::node_number(Index node) const {
  return file_.node_tags[static_cast<std::size_t>(node)];
}

void StoredTetMesh::block_elements(Index block, std::vector<Tetrahedron>& elements) const {
  elements.clear();
  for (Index element = first_element(block); element < first_element(block + 1); ++element) {
    const auto [a, b, c, d] = file_.tetrahedra[static_cast<std::size_t>(element)];
    elements.push_back({a, b, c, d});
  }
}

void StoredTetMesh::blocks_at(Index node, std::vector<Index>& blocks) const {
  const std::span<const int> found = blocks_at_[static_cast<std::size_t>(node)];
  blocks.assign(found.begin(), found.end());
}

void StoredTetMesh::distribute(const Communicator& world) {
  std::vector<int> owners;  // by tile
  world.together([&] {
    if (!world.is_root()) return;
    std::vector<int> tiles(owners_.size());  // by block
    for (Index block = 0; int& tile : tiles) tile = static_cast<int>(tile_of(block++));
    Adjacency tiles_at;
    for (std::size_t node = 0; world.size() > 1 && node < blocks_at_.size(); ++node) {
      for (int last = -1; const int block : blocks_at_[node]) {
        const int tile = tiles[static_cast<std::size_t>(block)];
        if (std::exchange(last, tile) != tile) tiles_at.items.push_back(tile);
      }
      tiles_at.end_key();
    }
    owners = partition(tiles_at, tile_count(), world.size());
  });
  owners = world.gather(owners);
  for (Index block = 0; int& owner : owners_)
    owner = owners[static_cast<std::size_t>(tile_of(block++))];
}

int StoredTetMesh::owner(Index block) const { return owners_[static_cast<std::size_t>(block)]; }

std::vector<Index> StoredTetMesh::blocks_of(int rank) const {
  std::vector<Index> blocks;
  for (Index block = 0; block < std::ssize(owners_); ++block) {
    if (owner(block) == rank) blocks.push_back(block);
  }
  return blocks;
}

void StoredTetMesh::for_each_triangle(const std::string& face, int /*rank*/,
                                      const TriangleVisit& visit) const {
  for (Index number = 0; const auto& [a, b, c] : file_.faces.at(face)) visit(number++, {a, b, c});
}

}  // namespace tercet

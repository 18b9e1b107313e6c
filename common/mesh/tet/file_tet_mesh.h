// What meshes of tetrahedra from files have in common: their faces, and blocks that are all full
// but the last.
#pragma once

#include "common/base/arithmetic.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet {

// All that is known of a mesh without its nodes and elements.
struct TetMeshSummary {
  Index elements = 0;
  Index nodes = 0;
  int pieces = 0;
  std::string checksum;
  std::vector<std::string> faces;        // those on the boundary, sorted
  std::vector<std::string> inner_faces;  // the others, which are ignored
  // Each set of faces that is exactly those of some triangle, as places in `faces`.
  std::vector<std::vector<int>> face_sets;
};

class FileTetMesh : public TetMesh {
 public:
  [[nodiscard]] const TetMeshSummary& summary() const { return summary_; }
  [[nodiscard]] const std::vector<std::string>& face_names() const { return summary_.faces; }
  [[nodiscard]] const std::vector<std::string>& inner_faces() const { return summary_.inner_faces; }

  // Faces may overlap, as one named for all walls does each single wall. This gives the faces that
  // have a triangle outside all of `used`, and throws InputError if two of `used` share one.
  [[nodiscard]] std::vector<std::string> faces_beyond(const std::vector<std::string>& used) const;

  // Of the nodes, elements and faces, whatever their order and the file's format.
  [[nodiscard]] const std::string& checksum() const { return summary_.checksum; }

  [[nodiscard]] Index block_count() const { return divide_up(element_count(), most_in_block); }

  [[nodiscard]] Index element_count() const final { return summary_.elements; }
  [[nodiscard]] Index node_count() const final { return summary_.nodes; }
  [[nodiscard]] int piece_count() const final { return summary_.pieces; }
  [[nodiscard]] Index first_element(Index block) const final;
  [[nodiscard]] Index tile_of(Index block) const final;
  [[nodiscard]] Index largest_part(int ranks) const final;

 protected:
  explicit FileTetMesh(std::string name) : name_(std::move(name)) {}

  // The tiles are the pieces at one depth of the bisection, so they differ by at most one block.
  [[nodiscard]] Index tile_count() const;
  [[nodiscard]] Index first_block_of(Index tile) const;  // block_count() for tile_count()

  std::string name_;
  TetMeshSummary summary_;
};

}  // namespace tercet

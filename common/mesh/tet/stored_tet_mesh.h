// A mesh of tetrahedra from a file. Every rank holds all of it while it builds its part.
#pragma once

#include "common/mesh/adjacency.h"
#include "common/mesh/msh_reader.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet {

class StoredTetMesh final : public TetMesh {
 public:
  // Throws InputError if elements overlap, or if part of the boundary has no name.
  explicit StoredTetMesh(MeshFile file);

  // The named faces that lie on the boundary, and those that do not and are ignored.
  [[nodiscard]] std::vector<std::string> face_names() const;
  [[nodiscard]] const std::vector<std::string>& inner_faces() const { return inner_faces_; }

  // Faces may overlap, as a group of all walls does its members. This gives the faces that have a
  // triangle outside all of `used`, and throws InputError if two of `used` share one.
  [[nodiscard]] std::vector<std::string> faces_beyond(const std::vector<std::string>& used) const;

  // Of the nodes, elements and faces, whatever their order in the file.
  [[nodiscard]] std::string checksum() const;

  [[nodiscard]] Index element_count() const override { return std::ssize(file_.tetrahedra); }
  [[nodiscard]] Index node_count() const override { return std::ssize(file_.positions); }
  [[nodiscard]] Index first_element(Index block) const override { return block * BLOCK_ELEMENTS; }
  [[nodiscard]] Point position(Index node) const override;
  [[nodiscard]] Index node_number(Index node) const override;
  [[nodiscard]] int piece_count() const override { return piece_count_; }
  [[nodiscard]] int piece_of(Index node) const override;
  void block_elements(Index block, std::vector<Tetrahedron>& elements) const override;
  void blocks_at(Index node, std::vector<Index>& blocks) const override;
  void distribute(const Communicator& world) override;
  [[nodiscard]] int owner(Index block) const override;
  [[nodiscard]] std::vector<Index> blocks_of(int rank) const override;
  void for_each_triangle(const std::string& face,
                         const std::function<void(const Triangle&)>& visit) const override;

 private:
  void orient_faces();

  MeshFile file_;  // its faces hold outward boundary triangles, sorted
  std::vector<std::string> inner_faces_;
  Adjacency blocks_at_;
  std::vector<int> owners_;
  std::vector<int> pieces_;  // by node
  int piece_count_ = 0;
};

}  // namespace tercet

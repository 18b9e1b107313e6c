// A mesh of tetrahedra from a Gmsh file. Every rank holds all of it while it builds its part.
#pragma once

#include "common/mesh/adjacency.h"
#include "common/mesh/tet/file_tet_mesh.h"
#include "common/mesh/tet/msh_tet_reader.h"

namespace tercet {

class StoredTetMesh final : public FileTetMesh {
 public:
  // Throws InputError if elements overlap, or if part of the boundary has no name.
  explicit StoredTetMesh(MeshFile file);

  [[nodiscard]] Point position(Index node) const override;
  [[nodiscard]] Index node_number(Index node) const override;
  [[nodiscard]] int piece_of(Index node) const override;
  void block_elements(Index block, std::vector<Tetrahedron>& elements) const override;
  void blocks_at(Index node, std::vector<Index>& blocks) const override;
  void distribute(const Communicator& world) override;
  [[nodiscard]] int owner(Index block) const override;
  [[nodiscard]] std::vector<Index> blocks_of(int rank) const override;
  void for_each_triangle(const std::string& face, int rank,
                         const TriangleVisit& visit) const override;

 private:
  void orient_faces();
  void summarise_faces();

  MeshFile file_;  // its faces hold outward boundary triangles, sorted
  Adjacency blocks_at_;
  std::vector<int> owners_;  // by block
  std::vector<int> pieces_;  // by node
};

}  // namespace tercet

// A mesh of tetrahedra from an indexed file, of which a rank reads only the header and its own
// blocks. The ranks take equal runs of tiles, which the order of the bisection makes compact.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <unordered_map>

#include "common/mesh/adjacency.h"
#include "common/mesh/tet/indexed_format.h"

namespace tercet {

constexpr std::string_view indexed_mesh_extension = ".tets";

// By its first bytes, or by its extension.
bool is_indexed_mesh(const std::filesystem::path& path);

// It knows only the nodes of this rank's blocks and triangles, and only after distribute().
class IndexedTetMesh final : public FileTetMesh {
 public:
  // This and distribute() throw InputError, with the file and the cause.
  explicit IndexedTetMesh(const std::filesystem::path& path);

  void distribute(const Communicator& world) override;
  // What distribute() does on each rank, once.
  void read_part(int rank, int ranks);

  [[nodiscard]] Point position(Index node) const override { return at(node).position; }
  [[nodiscard]] Index node_number(Index node) const override { return at(node).number; }
  [[nodiscard]] int piece_of(Index node) const override { return at(node).piece; }
  void block_elements(Index block, std::vector<Tetrahedron>& elements) const override;
  void blocks_at(Index node, std::vector<Index>& blocks) const override;
  [[nodiscard]] int owner(Index block) const override;
  [[nodiscard]] std::vector<Index> blocks_of(int rank) const override;
  void for_each_triangle(const std::string& face, int rank,
                         const TriangleVisit& visit) const override;

 private:
  struct KnownNode {
    Point position;
    Index number;
    int piece;
  };

  [[nodiscard]] const KnownNode& at(Index node) const { return nodes_[places_.at(node)]; }
  [[nodiscard]] Index first_block(int rank) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuse_damage(std::string_view place, std::string_view cause) const;
  indexed::Words read_words(indexed::Word first, indexed::Word end);
  void keep(const indexed::Block& block);

  std::ifstream file_;
  indexed::Word header_words_ = 0, file_words_ = 0;
  int ranks_ = 1;
  Index first_own_element_ = 0;
  std::unordered_map<Index, std::size_t> places_;  // in nodes_ and blocks_at_
  std::vector<KnownNode> nodes_;
  Adjacency blocks_at_;
  std::vector<std::array<int, 4>> elements_;
  std::map<std::string, std::map<Index, Triangle>> triangles_;  // by face and number
};

}  // namespace tercet

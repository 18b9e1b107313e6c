// The records of an indexed mesh file, as words. docs/vms-mesh-format.md defines them, and version
// 1 may never change.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "common/mesh/tet/file_tet_mesh.h"

namespace tercet::indexed {

static_assert(std::endian::native == std::endian::little);

using Word = std::uint64_t;
using Words = std::vector<Word>;

constexpr Word magic = 0x0a1a0a0d'54455489;  // "\x89TET\r\n\x1a\n", which a copy as text spoils
constexpr Word version = 1;

// The header begins with these words. Lengths and offsets count words.
enum Preamble : std::size_t { magic_word, version_word, header_length, file_length, preamble_size };

struct Node {
  Index mesh_node = 0;
  Index number = 0;  // the source's
  int piece = 0;
  Point position{};
  std::vector<Index> blocks;
};

// Corners are places among the block's nodes.
struct FaceTriangle {
  int face = 0;
  Index number = 0;
  std::array<int, 3> corners{};
};

// A block's elements, each boundary triangle that touches one of them, and the nodes of both.
struct Block {
  std::vector<Node> nodes;
  std::vector<std::array<int, 4>> elements;
  std::vector<FaceTriangle> triangles;
};

// A record ends in a checksum. A block's also covers its number and the mesh's checksum.
Words encode_header(const TetMeshSummary& summary, Word file_words);
Words encode_block(const Block& block, Index number, const TetMeshSummary& summary);

// These throw InputError with the cause alone.
TetMeshSummary decode_header(std::span<const Word> words);
Block decode_block(std::span<const Word> words, Index number, const TetMeshSummary& summary);

}  // namespace tercet::indexed

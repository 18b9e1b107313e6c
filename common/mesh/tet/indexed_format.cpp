#include "common/mesh/tet/indexed_format.h"

#include <algorithm>
#include <limits>

#include "common/base/error.h"
#include "common/reduce/checksum.h"

namespace tercet::indexed {
namespace {

constexpr Index int_limit = std::numeric_limits<int>::max();
constexpr int corner_bits = 16;

Word checksum_of(std::span<const Word> words, Word key) {
  Checksum sum;
  for (Index index = 0; const Word word : words) sum.add_bits(key, index++, word);
  return sum.on_this_rank();
}

Words words_of(const std::string& text) {
  Words words((text.size() + sizeof(Word) - 1) / sizeof(Word));
  for (std::size_t k = 0; const char letter : text) {
    words[k / sizeof(Word)] |= Word{static_cast<unsigned char>(letter)} << 8 * (k % sizeof(Word));
    ++k;
  }
  return words;
}

Word key_of_block(Index number, const TetMeshSummary& summary) {
  return checksum_of(words_of(summary.checksum), static_cast<Word>(number));
}

struct Encoder {
  void whole(Index value) { words.push_back(static_cast<Word>(value)); }

  void text(const std::string& value) {
    whole(std::ssize(value));
    std::ranges::copy(words_of(value), std::back_inserter(words));
  }

  void corners(std::span<const int> places) {
    Word& word = words.emplace_back();
    for (std::size_t a = 0; a < places.size(); ++a) {
      if (places[a] >> corner_bits != 0) throw InputError("a node has too many boundary triangles");
      word |= static_cast<Word>(places[a]) << (corner_bits * a);
    }
  }

  template <class Item, class Put>
  void list(const std::vector<Item>& items, const Put& put) {
    whole(std::ssize(items));
    for (const Item& item : items) put(item);
  }

  Words sealed(Word key) && {
    words.push_back(checksum_of(words, key));
    return std::move(words);
  }

  Words words;
};

class Decoder {
 public:
  Decoder(std::span<const Word> record, Word key) {
    require(!record.empty());
    rest_ = record.first(record.size() - 1);
    if (checksum_of(rest_, key) != record.back()) throw InputError("fails its checksum");
  }

  static void require(bool holds) {
    if (!holds) throw InputError("holds an impossible value");
  }

  std::span<const Word> take(std::size_t count) {
    require(count <= rest_.size());
    const std::span<const Word> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  Word word() { return take(1).front(); }

  Index below(Index end) {
    const Word value = word();
    require(value < static_cast<Word>(end));
    return static_cast<Index>(value);
  }

  int small_below(Index end) { return static_cast<int>(below(std::min(end, int_limit))); }

  std::string text() {
    const auto size = static_cast<std::size_t>(below(int_limit));
    const auto bytes = std::as_bytes(take((size + sizeof(Word) - 1) / sizeof(Word)));
    return {reinterpret_cast<const char*>(bytes.data()), size};
  }

  template <std::size_t Count>
  std::array<int, Count> corners(Index nodes) {
    std::array<int, Count> places{};
    for (Word packed = word(); int& place : places) {
      place = static_cast<int>(packed % (Word{1} << corner_bits));
      require(place < nodes);
      packed >>= corner_bits;
    }
    return places;
  }

  template <class Get>
  auto list(const Get& get) {
    std::vector<decltype(get())> items(static_cast<std::size_t>(below(std::ssize(rest_))));
    std::ranges::generate(items, get);
    return items;
  }

 private:
  std::span<const Word> rest_;
};

}  // namespace

Words encode_header(const TetMeshSummary& summary, Word file_words) {
  Encoder out{{magic, version, 0, file_words}};
  for (const Index count : {summary.elements, summary.nodes, Index{summary.pieces}})
    out.whole(count);
  out.text(summary.checksum);
  for (const auto* names : {&summary.faces, &summary.inner_faces})
    out.list(*names, [&](const std::string& name) { out.text(name); });
  out.list(summary.face_sets,
           [&](const std::vector<int>& set) { out.list(set, [&](int face) { out.whole(face); }); });
  out.words[header_length] = out.words.size() + 1;
  return std::move(out).sealed(0);
}

TetMeshSummary decode_header(std::span<const Word> words) {
  Decoder in(words, 0);
  in.take(preamble_size);
  const auto name = [&] { return in.text(); };
  TetMeshSummary summary;
  summary.elements = in.below(int_limit);
  summary.nodes = in.below(int_limit);
  summary.pieces = in.small_below(summary.elements + 1);
  summary.checksum = in.text();
  summary.faces = in.list(name);
  summary.inner_faces = in.list(name);
  summary.face_sets =
      in.list([&] { return in.list([&] { return in.small_below(std::ssize(summary.faces)); }); });
  Decoder::require(summary.pieces > 0);
  return summary;
}

Words encode_block(const Block& block, Index number, const TetMeshSummary& summary) {
  Encoder out;
  out.list(block.nodes, [&](const Node& node) {
    for (const Index value : {node.mesh_node, node.number, Index{node.piece}}) out.whole(value);
    for (const double x : node.position) out.words.push_back(std::bit_cast<Word>(x));
    out.list(node.blocks, [&](Index other) { out.whole(other); });
  });
  out.list(block.elements, [&](const std::array<int, 4>& corners) { out.corners(corners); });
  out.list(block.triangles, [&](const FaceTriangle& triangle) {
    out.whole(triangle.face);
    out.whole(triangle.number);
    out.corners(triangle.corners);
  });
  return std::move(out).sealed(key_of_block(number, summary));
}

Block decode_block(std::span<const Word> words, Index number, const TetMeshSummary& summary) {
  Decoder in(words, key_of_block(number, summary));
  Block block;
  block.nodes = in.list([&] {
    Node node{in.below(summary.nodes), static_cast<Index>(in.word()),
              in.small_below(summary.pieces)};
    for (double& x : node.position) x = std::bit_cast<double>(in.word());
    node.blocks = in.list([&] { return in.below(divide_up(summary.elements, most_in_block)); });
    Decoder::require(!node.blocks.empty());
    return node;
  });
  const Index nodes = std::ssize(block.nodes);
  block.elements = in.list([&] { return in.corners<4>(nodes); });
  block.triangles = in.list([&] {
    return FaceTriangle{in.small_below(std::ssize(summary.faces)), in.below(int_limit),
                        in.corners<3>(nodes)};
  });
  Decoder::require(std::ssize(block.elements) ==
                   std::min<Index>(most_in_block, summary.elements - number * most_in_block));
  return block;
}

}  // namespace tercet::indexed

#include "common/mesh/tet/fans.h"

#include <algorithm>
#include <optional>

#include "common/mesh/adjacency.h"
#include "common/mesh/tet/first_seen.h"

namespace tercet {
namespace {

// An element as seen from one of its six edges: the tetrahedron (a, b, from, to), with a < b.
struct Wedge {
  TileIndex element, from, to;
};

// The even permutations that put each edge first. The first is the diagonal of a box's cell, so the
// cells become the fans.
constexpr std::array<std::array<std::size_t, 4>, 6> turns{
    {{0, 3, 1, 2}, {0, 1, 2, 3}, {0, 2, 3, 1}, {1, 2, 0, 3}, {1, 3, 2, 0}, {2, 3, 0, 1}}};

class FanFinder {
 public:
  explicit FanFinder(std::span<const TileElement> elements)
      : edges_(turns.size() * elements.size()), is_taken_(elements.size()) {
    wedges_.reserve(turns.size() * elements.size());
    edge_of_.reserve(wedges_.capacity());
    for (TileIndex number = 0; const TileElement& element : elements) {
      for (const auto& [a, b, c, d] : turns) {
        const auto [low, high] = std::minmax(element[a], element[b]);
        const bool is_rising = low == element[a];
        wedges_.push_back({number, element[is_rising ? c : d], element[is_rising ? d : c]});
        edge_of_.push_back(edges_.number_of(Index{low} << 16 | high));
      }
      ++number;
    }
    wedges_at_ = Adjacency(edges_.keys.size(), [&](const auto& add) {
      for (int wedge = 0; const int edge : edge_of_) add(edge, wedge++);
    });
    for (std::size_t edge = 0; edge < edge_count(); ++edge)
      free_at_.push_back(static_cast<int>(wedges_at_[edge].size()));
  }

  [[nodiscard]] std::size_t edge_count() const { return wedges_at_.size(); }

  // Takes a run of so many free elements round an edge, if there is one.
  std::optional<Fan> take(std::size_t edge, TileIndex length) {
    if (free_at_[edge] < length) return std::nullopt;
    free_.clear();
    for (const int number : wedges_at_[edge]) {
      const Wedge wedge = wedges_[static_cast<std::size_t>(number)];
      if (is_taken_[wedge.element] == 0) free_.push_back(wedge);
    }
    for (const Wedge& first : free_) {
      const Fan fan = run_from(edges_.keys[edge], first, length);
      if (fan.length < length) continue;
      for (const TileIndex element : std::span(fan.elements).first(length)) {
        is_taken_[element] = 1;
        for (const int other : std::span(edge_of_).subspan(turns.size() * element, turns.size()))
          --free_at_[static_cast<std::size_t>(other)];
      }
      return fan;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Fan run_from(Index ends, Wedge wedge, TileIndex most) const {
    Fan fan{
        .nodes = {static_cast<TileIndex>(ends >> 16), static_cast<TileIndex>(ends), wedge.from}};
    for (;;) {
      fan.nodes[fan.length + 3U] = wedge.to;
      fan.elements[fan.length++] = wedge.element;
      if (fan.length == most || wedge.to == fan.nodes[2]) return fan;
      const auto next = std::ranges::find(free_, wedge.to, &Wedge::from);
      if (next == free_.end()) return fan;
      wedge = *next;
    }
  }

  FirstSeen edges_;  // the keys are the two ends
  std::vector<Wedge> wedges_;
  std::vector<int> edge_of_;  // by wedge
  Adjacency wedges_at_;       // by edge
  std::vector<int> free_at_;  // by edge: the elements that are in no fan yet
  std::vector<char> is_taken_;
  std::vector<Wedge> free_;  // round the edge in hand
};

}  // namespace

std::vector<Fan> fans_of(std::span<const TileElement> elements) {
  FanFinder finder(elements);
  std::vector<Fan> fans;
  for (TileIndex length = Fan::longest; length > 0; --length) {
    for (std::size_t edge = 0; edge < finder.edge_count(); ++edge) {
      while (const std::optional<Fan> fan = finder.take(edge, length)) fans.push_back(*fan);
    }
  }
  fans.shrink_to_fit();
  return fans;
}

}  // namespace tercet

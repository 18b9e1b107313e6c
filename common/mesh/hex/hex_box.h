// A box of hexahedra, which may be graded and deformed. Elements are numbered with x fastest.
#pragma once

#include <array>
#include <string>

#include "common/mesh/hex/hex_mesh.h"
#include "common/mesh/hex/hex_points.h"

namespace tercet {

// Items numbered from 0, dealt to the ranks in runs whose lengths differ by at most one.
struct EvenSplit {
  Index count = 0;
  int ranks = 1;

  [[nodiscard]] Index first(int rank) const { return count * rank / ranks; }
  [[nodiscard]] Index size(int rank) const { return first(rank + 1) - first(rank); }
  [[nodiscard]] int owner(Index item) const {
    return static_cast<int>(((item + 1) * ranks - 1) / count);
  }
};

struct HexBox {
  // Runs of elements as EvenSplit deals them, or blocks wherever those are nearly as even.
  enum class Shares { runs, blocks };

  Triple elements{1, 1, 1};
  Point lower{0, 0, 0};
  Point upper{1, 1, 1};
  std::array<std::string, 6> sides;  // names, as an element's faces lie; empty if periodic
  Point grading{0, 0, 0};
  double deformation = 0;

  [[nodiscard]] Index element_count() const {
    return Index{elements[0]} * elements[1] * elements[2];
  }
  [[nodiscard]] bool is_periodic(std::size_t d) const { return sides[2 * d].empty(); }
  [[nodiscard]] std::vector<std::string> face_names() const;  // in order

  // Distinct nodes along one direction.
  [[nodiscard]] int nodes(std::size_t d, int degree) const {
    return elements[d] * degree + (is_periodic(d) ? 0 : 1);
  }

  [[nodiscard]] Triple element_indices(Index element) const;

  // A point's node number along each direction. The last face of a periodic direction is its first.
  [[nodiscard]] Triple node(Index element, Triple point, int degree) const;

  // Without the deformation.
  [[nodiscard]] double element_length(std::size_t d, int index) const;

  [[nodiscard]] HexMesh part(int rank, int ranks, Shares shares) const;

  bool operator==(const HexBox&) const = default;
};

}  // namespace tercet

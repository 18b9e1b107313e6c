// The state as the host sees it, a band of rows at a time, for output and diagnosis.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "apps/hydro/solver/block.h"

namespace tercet::hydro {

class Snapshot {
 public:
  // Copies the rows [first_row, end_row) from the device, with the one on either side.
  Snapshot(const Block& block, const Fields& state, int first_row, int end_row);

  [[nodiscard]] double value(Field field, int i, int j) const {
    return rows_[field][static_cast<std::size_t>(grid_.origin + j * grid_.pitch + i)];
  }

  // Recomputed for a cell, with the kernels' own formulas.
  [[nodiscard]] double pressure(int i, int j) const;
  [[nodiscard]] double viscosity(int i, int j) const;
  [[nodiscard]] double squared_rate(int i, int j) const;

  // What is wrong with a cell whose rate is infinite.
  [[nodiscard]] std::string fault(int i, int j) const;

  // Its indices from 1, as in clover.out, its place and its state.
  [[nodiscard]] std::string describe_cell(int i, int j) const;

 private:
  [[nodiscard]] auto view() const;

  Grid grid_;
  std::array<std::vector<double>, field_count> rows_;
};

// Calls visit(snapshot, i, j) on each point of the box, row by row.
template <class Visit>
void for_each_point(const Block& block, const Fields& state, Box box, const Visit& visit) {
  if (is_empty(box)) return;
  constexpr Index band_values = 1 << 16;
  const auto band_rows = static_cast<int>(std::max<Index>(band_values / block.grid().pitch, 4));
  for (int first = box.j0; first < box.j1; first += band_rows) {
    const int end = std::min(first + band_rows, box.j1);
    const Snapshot snapshot(block, state, first, end);
    for (int j = first; j < end; ++j) {
      for (int i = box.i0; i < box.i1; ++i) visit(snapshot, i, j);
    }
  }
}

// The coordinate of a mesh line.
double x_of(const Grid& grid, double i);
double y_of(const Grid& grid, double j);

// Collective. Cell (i, j) has the global index j nx + i, and vertex (i, j) has j (nx + 1) + i.
std::string checksum_of(const Block& block, const Fields& state, const Communicator& world);

}  // namespace tercet::hydro

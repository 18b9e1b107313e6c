// The state as the host sees it, a band of rows at a time, for output and diagnosis.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "apps/hydro/solver/flow.h"

namespace tercet::hydro {

class Snapshot {
 public:
  // Copies these points from the device, and those to the right of them and above.
  Snapshot(const Block& block, const Flow& state, Box points);

  [[nodiscard]] double value(Field field, int i, int j) const {
    return values_[field][static_cast<std::size_t>(Index{j - box_.j0} * width(box_) + i - box_.i0)];
  }

  // Of a cell, by the kernels' own formulas in double.
  [[nodiscard]] double pressure(int i, int j) const;
  [[nodiscard]] double viscosity(int i, int j) const;
  [[nodiscard]] double squared_rate(int i, int j) const;

  // What is wrong with a cell whose rate is infinite.
  [[nodiscard]] std::string fault(int i, int j) const;

  // Its indices from 1, as in clover.out, its place and its state.
  [[nodiscard]] std::string describe_cell(int i, int j) const;

 private:
  [[nodiscard]] auto corners(Field field, int i, int j) const;

  const Block& block_;
  Factors factors_;
  Box box_;
  std::array<std::vector<double>, field_count> values_;
};

// The rows of a box from `first_row` on that the host should take at one time.
Box band_of(Box box, int first_row);

// Calls visit(snapshot, i, j) on each point of the box, row by row.
template <class Visit>
void for_each_point(const Block& block, const Flow& state, Box box, const Visit& visit) {
  for (Box band = band_of(box, box.j0); !is_empty(band); band = band_of(box, band.j1)) {
    const Snapshot snapshot(block, state, band);
    for (int j = band.j0; j < band.j1; ++j) {
      for (int i = band.i0; i < band.i1; ++i) visit(snapshot, i, j);
    }
  }
}

// The coordinate of a mesh line.
double x_of(const Grid& grid, double i);
double y_of(const Grid& grid, double j);

// Collective. Cell (i, j) has the global index j nx + i, and vertex (i, j) has j (nx + 1) + i.
std::string checksum_of(const Block& block, const Flow& state, const Communicator& world);

}  // namespace tercet::hydro

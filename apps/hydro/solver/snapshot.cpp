#include "apps/hydro/solver/snapshot.h"

#include <fmt/format.h>

#include <cmath>

#include "common/reduce/checksum.h"
#include "kernels/hydro/state.h"

namespace tercet::hydro {

Snapshot::Snapshot(const Block& block, const Flow& state, Box points)
    : block_(block),
      factors_(block.factors(0)),
      box_{points.i0, points.i1 + 1, points.j0, points.j1 + 1} {
  for (std::size_t field = 0; field < field_count; ++field) {
    values_[field].resize(static_cast<std::size_t>(area(box_)));
    state.read(static_cast<Field>(field), box_, values_[field]);
  }
}

auto Snapshot::corners(Field field, int i, int j) const {
  return Quad{splat(value(field, i, j)), splat(value(field, i + 1, j)),
              splat(value(field, i, j + 1)), splat(value(field, i + 1, j + 1))};
}

double Snapshot::pressure(int i, int j) const {
  return pack_element(ideal_gas_pressure(splat(value(density, i, j)), splat(value(energy, i, j))),
                      0);
}

double Snapshot::viscosity(int i, int j) const {
  return value(density, i, j) * value(viscosity_per_density, i, j);
}

double Snapshot::squared_rate(int i, int j) const {
  return pack_element(
      squared_step_rate(
          factors_,
          checked_energy(factors_, {splat(value(density, i, j)), splat(value(energy, i, j))}),
          splat(value(viscosity_per_density, i, j)), corners(xvel, i, j), corners(yvel, i, j)),
      0);
}

std::string Snapshot::fault(int i, int j) const {
  if (value(density, i, j) <= 0) return "negative density";
  if (value(density, i, j) <= factors_.least_density)
    return "a vacuum that floats cannot hold, which needs --precision double,";
  if (value(energy, i, j) < 0) return "negative energy, whose sound speed is NaN,";
  return "NaN or overflow";
}

std::string Snapshot::describe_cell(int i, int j) const {
  const auto mean = [&](Field field) {
    return pack_element(quad_sum(corners(field, i, j)), 0) / 4;
  };
  const Grid& grid = block_.grid();
  return fmt::format(
      "cell ({}, {}) at x = {:.6g}, y = {:.6g}: density {:.6g}, energy {:.6g}, velocity ({:.6g}, "
      "{:.6g})",
      i + 1, j + 1, x_of(grid, i + 0.5), y_of(grid, j + 0.5), value(density, i, j),
      value(energy, i, j), mean(xvel), mean(yvel));
}

Box band_of(Box box, int first_row) {
  constexpr int band_values = 1 << 16;
  const int rows = std::max(band_values / std::max(width(box), 1), 4);
  return {box.i0, box.i1, first_row, first_row + std::min(rows, box.j1 - first_row)};
}

double x_of(const Grid& grid, double i) { return mesh_x(grid, i); }
double y_of(const Grid& grid, double j) { return mesh_y(grid, j); }

std::string checksum_of(const Block& block, const Flow& state, const Communicator& world) {
  const Index nx = block.grid().nx;
  const Box cells = block.cells();
  Checksum checksum;
  for_each_point(block, state, block.vertices(), [&](const Snapshot& snapshot, int i, int j) {
    for (const Field field : {xvel, yvel}) {
      checksum.add(static_cast<int>(field), j * (nx + 1) + i, snapshot.value(field, i, j));
    }
    if (i >= cells.i1 || j >= cells.j1) return;
    for (const Field field : {density, energy}) {
      checksum.add(static_cast<int>(field), j * nx + i, snapshot.value(field, i, j));
    }
  });
  return checksum.over_all_ranks(world);
}

}  // namespace tercet::hydro

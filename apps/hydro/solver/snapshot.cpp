#include "apps/hydro/solver/snapshot.h"

#include <fmt/format.h>

#include <cmath>

#include "common/reduce/checksum.h"
#include "kernels/hydro/state.h"

namespace tercet::hydro {

Snapshot::Snapshot(const Block& block, const Fields& state, int first_row, int end_row)
    : grid_(block.grid()) {
  const Index skipped = element(grid_, grid_.stored.i0, first_row - 1);
  grid_.origin -= skipped;
  grid_.stored.j0 = first_row - 1;
  grid_.stored.j1 = end_row + 1;
  for (std::size_t field = 0; field < field_count; ++field) {
    rows_[field].resize(static_cast<std::size_t>(area(grid_.stored)));
    state[field].read(rows_[field], skipped);
  }
}

auto Snapshot::view() const {
  const auto in = [&](Field field) {
    return In<double>{{rows_[field].data(), std::ssize(rows_[field])}};
  };
  return state_of(grid_, in(density), in(energy), in(xvel), in(yvel));
}

double Snapshot::pressure(int i, int j) const { return pack_element(pressure_at(view(), i, j), 0); }

double Snapshot::viscosity(int i, int j) const {
  return value(density, i, j) * pack_element(viscosity_at(grid_, view(), i, j), 0);
}

double Snapshot::squared_rate(int i, int j) const {
  return pack_element(step_rate_at(grid_, view(), viscosity_at(grid_, view(), i, j), i, j), 0);
}

std::string Snapshot::fault(int i, int j) const {
  if (value(density, i, j) <= 0) return "negative density";
  if (value(energy, i, j) < 0) return "negative energy, whose sound speed is NaN,";
  return "NaN or overflow";
}

std::string Snapshot::describe_cell(int i, int j) const {
  const auto mean = [&](Array field) {
    return pack_element(quad_sum(quad_at(field, i, j)), 0) / 4;
  };
  return fmt::format(
      "cell ({}, {}) at x = {:.6g}, y = {:.6g}: density {:.6g}, energy {:.6g}, velocity ({:.6g}, "
      "{:.6g})",
      i + 1, j + 1, x_of(grid_, i + 0.5), y_of(grid_, j + 0.5), value(density, i, j),
      value(energy, i, j), mean(view().xvel), mean(view().yvel));
}

double x_of(const Grid& grid, double i) { return pack_element(mesh_x(grid, splat(i)), 0); }
double y_of(const Grid& grid, double j) { return pack_element(mesh_y(grid, splat(j)), 0); }

std::string checksum_of(const Block& block, const Fields& state, const Communicator& world) {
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

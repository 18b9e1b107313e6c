#include "apps/hydro/solver/checkpoint.h"

#include "apps/hydro/solver/file_layout.h"

namespace tercet::hydro {
namespace {

constexpr std::array<const char*, field_count> field_names{"density", "energy", "xvel", "yvel"};

// As the field lies on the device.
ArrayLayout stored_layout(const Block& block, std::size_t field) {
  const Grid& grid = block.grid();
  return layout_of(block, field >= xvel ? Centre::point : Centre::cell,
                   [&](Box box, int j) { return grid.origin + j * grid.pitch + box.i0; });
}

std::vector<double> geometry_of(const Grid& grid) {
  return {grid.xmin, grid.ymin, grid.dx, grid.dy};
}

}  // namespace

void save_state(ArrayWriter& checkpoint, const Block& block, const Fields& state) {
  checkpoint.write("geometry", geometry_of(block.grid()));
  for (std::size_t field = 0; field < field_count; ++field) {
    checkpoint.write_from(
        field_names[field], stored_layout(block, field),
        [&](Index first, std::span<double> values) { state[field].read(values, first); });
  }
}

void load_state(const ArrayReader& checkpoint, const Block& block, Fields& state) {
  for (std::size_t field = 0; field < field_count; ++field) {
    std::vector<double> values = state[field].to_vector();
    checkpoint.read(field_names[field], stored_layout(block, field), values);
    state[field].write(values);
  }
  checkpoint.require_mesh("geometry", ArrayLayout({4}, {{0, 0, 4}}), geometry_of(block.grid()), 1,
                          0);
}

}  // namespace tercet::hydro

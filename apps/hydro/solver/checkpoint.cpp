#include "apps/hydro/solver/checkpoint.h"

#include "apps/hydro/solver/file_layout.h"
#include "apps/hydro/solver/snapshot.h"

namespace tercet::hydro {
namespace {

struct SavedField {
  Field field;
  const char* name;
  Centre centre;
};

constexpr auto saved_fields = std::to_array<SavedField>({{density, "density", Centre::cell},
                                                         {energy, "energy", Centre::cell},
                                                         {xvel, "xvel", Centre::point},
                                                         {yvel, "yvel", Centre::point}});

std::vector<double> geometry_of(const Grid& grid) {
  return {grid.xmin, grid.ymin, grid.dx, grid.dy};
}

}  // namespace

void save_state(ArrayWriter& checkpoint, const Block& block, const Flow& state) {
  checkpoint.write("geometry", geometry_of(block.grid()));
  for (const SavedField& saved : saved_fields) {
    const Box box = points_of(block, saved.centre);
    Box band{};
    std::vector<double> fetched;
    const auto fetch = [&](Index first, std::span<double> values) {
      const int row = box.j0 + static_cast<int>(first / width(box));
      if (row < band.j0 || row >= band.j1) {
        band = band_of(box, row);
        fetched.resize(static_cast<std::size_t>(area(band)));
        state.read(saved.field, band, fetched);
      }
      const Index skipped = first - Index{band.j0 - box.j0} * width(box);
      std::copy_n(fetched.begin() + skipped, values.size(), values.begin());
    };
    checkpoint.write_from(saved.name, layout_of(block, saved.centre), fetch);
  }
}

void load_state(const ArrayReader& checkpoint, const Block& block, Flow& state) {
  for (const SavedField& saved : saved_fields) {
    const Box box = points_of(block, saved.centre);
    std::vector<double> values(static_cast<std::size_t>(area(box)));
    checkpoint.read(saved.name, layout_of(block, saved.centre), values);
    state.write(saved.field, box, values);
  }
  checkpoint.require_mesh("geometry", ArrayLayout({4}, {{0, 0, 4}}), geometry_of(block.grid()), 1,
                          0);
}

}  // namespace tercet::hydro

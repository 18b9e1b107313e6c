#include "apps/hydro/visit_output.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "apps/hydro/fortran_format.h"
#include "apps/hydro/snapshot.h"
#include "common/base/text.h"

namespace tercet::hydro {
namespace {

std::string file_name(int rank, std::size_t tile, int step) {
  return fmt::format("clover.{:05}.{:05}.{:05}.vtk", rank, tile + 1, step);
}

// The bytes of an earlier list that come before a step. A list has one number of files per step, so
// a restart with another number begins a new one.
std::size_t length_before(const std::filesystem::path& path, const std::string& heading, int step) {
  return length_of_lines(path, [&](std::string_view line) {
    if (line.starts_with('!')) return line == heading;
    line = line.substr(0, line.rfind(".vtk"));
    return parse_number(line.substr(line.rfind('.') + 1)).value_or(step) < step;
  });
}

double without_noise(double value) { return std::abs(value) > 1e-8 ? value : 0; }

}  // namespace

VisitOutput::VisitOutput(std::filesystem::path folder, const Controls& controls,
                         const Solver& solver, const Communicator& world)
    : folder_(std::move(folder)),
      solver_(solver),
      world_(world),
      tiles_per_block_(controls.tiles_per_problem > 0
                           ? std::max(controls.tiles_per_problem / world.size(), 1)
                           : controls.tiles_per_chunk) {
  world.together([&] {
    require_writable(folder_ / file_name(world.rank(), 0, 0));
    if (!world.is_root()) return;
    std::size_t files = 0;
    for (int rank = 0; rank < world.size(); ++rank) files += tiles_of(rank).size();
    const std::filesystem::path path = folder_ / "clover.visit";
    const std::string heading = fmt::format("!NBLOCKS {:5}", files);
    const std::size_t kept = length_before(path, heading, solver.step_number());
    index_.emplace(path, kept);
    if (kept == 0) index_->write(heading + "\n");
  });
}

// Slabs across the block's longer side.
std::vector<Box> VisitOutput::tiles_of(int rank) const {
  const Box cells = solver_.block().decomposition().block(rank);
  return width(cells) > height(cells) ? split(cells, tiles_per_block_, 1)
                                      : split(cells, 1, tiles_per_block_);
}

void VisitOutput::write() {
  const int step = solver_.step_number();
  world_.together([&] {
    const std::vector<Box> tiles = tiles_of(world_.rank());
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
      write_tile(folder_ / file_name(world_.rank(), tile, step), tiles[tile]);
    }
  });
  world_.together([&] {
    if (!index_) return;
    for (int rank = 0; rank < world_.size(); ++rank) {
      const std::size_t tiles = tiles_of(rank).size();
      for (std::size_t tile = 0; tile < tiles; ++tile) {
        index_->write(file_name(rank, tile, step) + "\n");
      }
    }
    index_->flush();
  });
}

void VisitOutput::write_tile(const std::filesystem::path& path, Box cells) const {
  const Grid& grid = solver_.block().grid();
  const Box vertices{cells.i0, cells.i1 + 1, cells.j0, cells.j1 + 1};
  OutputFile file(path);
  const auto write_field = [&](std::string_view name, Box box, const auto& value_at) {
    file.write(fmt::format("{} 1 {} double\n", name, area(box)));
    for_each_point(solver_.block(), solver_.state(), box, [&](const Snapshot& state, int i, int j) {
      file.write(fortran_e(value_at(state, i, j), 12, 4) + "\n");
    });
  };

  file.write(
      fmt::format("# vtk DataFile Version 3.0\nvtk output\nASCII\nDATASET RECTILINEAR_GRID\n"
                  "DIMENSIONS {0} {1} 1\nX_COORDINATES {0} double\n",
                  width(vertices), height(vertices)));
  // Coordinates keep all their digits, since four would merge the lines of a fine mesh.
  for (int i = vertices.i0; i < vertices.i1; ++i) file.write(fmt::format("{}\n", x_of(grid, i)));
  file.write(fmt::format("Y_COORDINATES {} double\n", height(vertices)));
  for (int j = vertices.j0; j < vertices.j1; ++j) file.write(fmt::format("{}\n", y_of(grid, j)));
  file.write("Z_COORDINATES 1 double\n0\n");

  file.write(fmt::format("CELL_DATA {}\nFIELD FieldData 4\n", area(cells)));
  write_field("density", cells,
              [](auto& state, int i, int j) { return state.value(density, i, j); });
  write_field("energy", cells, [](auto& state, int i, int j) { return state.value(energy, i, j); });
  write_field("pressure", cells, [](auto& state, int i, int j) { return state.pressure(i, j); });
  write_field("viscosity", cells,
              [](auto& state, int i, int j) { return without_noise(state.viscosity(i, j)); });

  file.write(fmt::format("POINT_DATA {}\nFIELD FieldData 2\n", area(vertices)));
  for (const Field field : {xvel, yvel}) {
    write_field(field == xvel ? "x_vel" : "y_vel", vertices,
                [=](auto& state, int i, int j) { return without_noise(state.value(field, i, j)); });
  }
  file.flush();
}

}  // namespace tercet::hydro

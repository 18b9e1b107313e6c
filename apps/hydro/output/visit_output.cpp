#include "apps/hydro/output/visit_output.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <utility>

#include "apps/hydro/output/fortran_format.h"
#include "apps/hydro/solver/snapshot.h"
#include "common/base/text.h"

namespace tercet::hydro {
namespace {

std::string file_name(int part, int number, int step) {
  return fmt::format("clover.{:05}.{:05}.{:05}.vtk", part, number, step);
}

std::optional<double> step_in(std::string_view name) {
  name = name.substr(0, name.rfind(".vtk"));
  return parse_number(name.substr(name.rfind('.') + 1));
}

// The part of an earlier list that comes before a step.
struct KeptList {
  std::size_t bytes = 0;
  double files_per_frame = 0;  // 0 if no frame is kept
};

KeptList list_before(const std::filesystem::path& path, int step) {
  constexpr std::string_view heading = "!NBLOCKS";
  double files_per_frame = 0;
  bool has_frames = false;
  const std::size_t bytes = length_of_lines(path, [&](std::string_view line) {
    if (line.starts_with(heading)) {
      files_per_frame = parse_number(trimmed(line.substr(heading.size()))).value_or(0);
      return true;
    }
    const bool is_kept = step_in(line).value_or(step) < step;
    has_frames = has_frames || is_kept;
    return is_kept;
  });
  return has_frames ? KeptList{bytes, files_per_frame} : KeptList{};
}

Box vertices_of(Box cells) { return {cells.i0, cells.i1 + 1, cells.j0, cells.j1 + 1}; }

double without_noise(double value) { return std::abs(value) > 1e-8 ? value : 0; }

struct VtkField {
  const char* name;
  bool is_on_vertices;
  double (*value_at)(const Snapshot&, int i, int j);
};

constexpr auto vtk_fields = std::to_array<VtkField>(
    {{"density", false, [](const Snapshot& at, int i, int j) { return at.value(density, i, j); }},
     {"energy", false, [](const Snapshot& at, int i, int j) { return at.value(energy, i, j); }},
     {"pressure", false, [](const Snapshot& at, int i, int j) { return at.pressure(i, j); }},
     {"viscosity", false,
      [](const Snapshot& at, int i, int j) { return without_noise(at.viscosity(i, j)); }},
     {"x_vel", true,
      [](const Snapshot& at, int i, int j) { return without_noise(at.value(xvel, i, j)); }},
     {"y_vel", true,
      [](const Snapshot& at, int i, int j) { return without_noise(at.value(yvel, i, j)); }}});

// Coordinates keep all their digits, since four would merge the lines of a fine mesh.
void write_grid(OutputFile& file, const Grid& grid, Box vertices) {
  file.write(
      fmt::format("# vtk DataFile Version 3.0\nvtk output\nASCII\nDATASET RECTILINEAR_GRID\n"
                  "DIMENSIONS {0} {1} 1\nX_COORDINATES {0} double\n",
                  width(vertices), height(vertices)));
  for (int i = vertices.i0; i < vertices.i1; ++i) file.write(fmt::format("{}\n", x_of(grid, i)));
  file.write(fmt::format("Y_COORDINATES {} double\n", height(vertices)));
  for (int j = vertices.j0; j < vertices.j1; ++j) file.write(fmt::format("{}\n", y_of(grid, j)));
  file.write("Z_COORDINATES 1 double\n0\n");
}

// `parts` has, for each rank, its values in its own part of `points`. Ranks further left come
// first.
void write_field(OutputFile& file, const VtkField& field, Box points,
                 const std::map<int, Box>& places, const std::vector<std::vector<double>>& parts) {
  if (&field == vtk_fields.data())
    file.write(fmt::format("CELL_DATA {}\nFIELD FieldData 4\n", area(points)));
  if (&field == &vtk_fields[4])
    file.write(fmt::format("POINT_DATA {}\nFIELD FieldData 2\n", area(points)));
  file.write(fmt::format("{} 1 {} double\n", field.name, area(points)));
  for (int j = points.j0; j < points.j1; ++j) {
    for (const auto& [rank, place] : places) {
      if (j < place.j0 || j >= place.j1) continue;
      const auto row =
          parts[static_cast<std::size_t>(rank)].begin() + Index{j - place.j0} * width(place);
      std::string lines;
      for (const double value : std::span(row, row + width(place))) {
        append_fortran_e(lines, value, 12, 4);
        lines += '\n';
      }
      file.write(lines);
    }
  }
}

}  // namespace

// A list has one number of files for all its frames, so a restart on other ranks keeps that number.
VisitOutput::VisitOutput(std::filesystem::path folder, const Controls& controls,
                         const Solver& solver, const Communicator& world)
    : folder_(std::move(folder)), solver_(solver), world_(world) {
  const std::filesystem::path path = folder_ / list_name;
  const Box mesh = solver.block().mesh();
  KeptList kept;
  world.together([&] {
    require_writable(folder_ / file_name(world.rank(), 1, 0));
    if (world.is_root()) kept = list_before(path, solver.step_number());
  });
  if (kept.files_per_frame < 1 ||
      kept.files_per_frame > std::min(static_cast<double>(area(mesh)), 1e9))
    kept = {};
  const auto earlier_count = static_cast<int>(world.max(kept.files_per_frame));
  cut_blocks(controls);
  if (earlier_count > 0 && earlier_count != std::ssize(tiles_)) {
    tiles_.clear();
    cut_mesh(mesh, earlier_count);
  }
  world.together([&] {
    if (!world.is_root()) return;
    index_.emplace(path, kept.bytes);
    if (kept.bytes == 0) index_->write(fmt::format("!NBLOCKS {:5}\n", tiles_.size()));
    for (const std::filesystem::path& file : files_matching(folder_, file_pattern)) {
      if (step_in(file.filename().string()) >= solver.step_number()) remove_file(file);
    }
  });
}

// Slabs across each block's longer side.
void VisitOutput::cut_blocks(const Controls& controls) {
  const int count = controls.tiles_per_problem > 0
                        ? std::max(controls.tiles_per_problem / world_.size(), 1)
                        : controls.tiles_per_chunk;
  for (int rank = 0; rank < world_.size(); ++rank) {
    const Box block = solver_.block().decomposition().block(rank);
    const bool is_wide = width(block) > height(block);
    for (int number = 0; const Box cells : split(block, is_wide ? count : 1, is_wide ? 1 : count)) {
      tiles_.push_back({cells, rank, ++number, rank});
    }
  }
}

// Halves the longer side, and shares out the count so that no half has more tiles than cells.
void VisitOutput::cut_mesh(Box cells, int count) {
  if (count == 1) {
    const auto part = static_cast<int>(tiles_.size());
    tiles_.push_back({cells, part, 1, part % world_.size()});
    return;
  }
  const bool is_wide = width(cells) > height(cells);
  const std::vector<Box> halves = split(cells, is_wide ? 2 : 1, is_wide ? 1 : 2);
  const auto second = static_cast<int>(std::min<Index>(count / 2, area(halves[1])));
  cut_mesh(halves[0], count - second);
  cut_mesh(halves[1], second);
}

void VisitOutput::write() {
  std::vector<std::vector<Tile>> rounds;
  std::map<int, std::size_t> taken;  // by writer
  for (const Tile& tile : tiles_) {
    const std::size_t round = taken[tile.writer]++;
    rounds.resize(std::max(rounds.size(), round + 1));
    rounds[round].push_back(tile);
  }
  for (const std::vector<Tile>& round : rounds) write_round(round);
  world_.together([&] {
    if (!index_) return;
    for (const Tile& tile : tiles_)
      index_->write(file_name(tile.part, tile.number, solver_.step_number()) + "\n");
    index_->flush();
  });
}

// Each rank writes at most one of the tiles, a field at a time, and all send it their parts.
void VisitOutput::write_round(std::span<const Tile> tiles) const {
  const Block& block = solver_.block();
  const auto mine = std::ranges::find(tiles, world_.rank(), &Tile::writer);
  std::optional<OutputFile> file;
  world_.together([&] {
    if (mine == tiles.end()) return;
    file.emplace(folder_ / file_name(mine->part, mine->number, solver_.step_number()));
    write_grid(*file, block.grid(), vertices_of(mine->cells));
  });
  for (const VtkField& field : vtk_fields) {
    const auto points_of = [&](const Tile& tile) {
      return field.is_on_vertices ? vertices_of(tile.cells) : tile.cells;
    };
    const auto part_of = [&](const Tile& tile, int rank) {
      const Box cells = block.decomposition().block(rank);
      return intersect(points_of(tile), field.is_on_vertices ? block.owned_vertices(cells) : cells);
    };
    std::vector<std::vector<double>> parts(static_cast<std::size_t>(world_.size()));
    for (const Tile& tile : tiles) {
      const Box part = part_of(tile, world_.rank());
      std::vector<double>& values = parts[static_cast<std::size_t>(tile.writer)];
      values.reserve(static_cast<std::size_t>(area(part)));
      for_each_point(block, solver_.state(), part, [&](const Snapshot& at, int i, int j) {
        values.push_back(field.value_at(at, i, j));
      });
    }
    parts = world_.exchange(std::move(parts));
    if (!file) continue;
    std::map<int, Box> places;
    for (int rank = 0; rank < world_.size(); ++rank) {
      if (const Box part = part_of(*mine, rank); !is_empty(part)) places[rank] = part;
    }
    write_field(*file, field, points_of(*mine), places, parts);
  }
  world_.together([&] {
    if (file) file->flush();
  });
}

}  // namespace tercet::hydro

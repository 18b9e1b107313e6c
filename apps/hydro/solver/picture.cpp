#include "apps/hydro/solver/picture.h"

#include <cmath>
#include <utility>

#include "modules/hydro_fields.h"

namespace tercet::hydro {

// CloverLeaf draws every bound in by a hundredth of a cell, a circle's centre and a point too.
Paint paint_of(const Frame& frame, const Problem& problem, int number) {
  const StateConfig& state = problem.states.at(number);
  Index geometry = EVERYWHERE;
  if (number > 1) {
    geometry = state.geometry == Geometry::rectangle ? RECTANGLE
               : state.geometry == Geometry::circle  ? CIRCLE
                                                     : POINT;
  }
  Paint paint{.density = state.density / frame.unit_of(density),
              .energy = state.energy / frame.unit_of(energy),
              .xvel = state.xvel / frame.speed_unit,
              .yvel = state.yvel / frame.speed_unit,
              .xmin = (state.xmin.value_or(0) + problem.dx() / 100) / frame.length_unit,
              .xmax = (state.xmax.value_or(0) - problem.dx() / 100) / frame.length_unit,
              .ymin = (state.ymin.value_or(0) + problem.dy() / 100) / frame.length_unit,
              .ymax = (state.ymax.value_or(0) - problem.dy() / 100) / frame.length_unit,
              .radius = state.radius.value_or(0) / frame.length_unit,
              .geometry = geometry,
              .opens_walls = problem.open_walls ? 1 : 0};
  if (frame.is_turned) {
    std::swap(paint.xvel, paint.yvel);
    std::swap(paint.xmin, paint.ymin);
    std::swap(paint.xmax, paint.ymax);
  }
  return paint;
}

// If any cell is selected, one near (xmin, ymin) is.
bool paints_anything(const Problem& problem, int number) {
  const Grid grid = Block(problem, 0, 1).grid();
  const Paint paint = paint_of({}, problem, number);
  const auto cell_at = [](double place, int step, int cells) {
    return static_cast<int>(std::clamp<double>(std::floor(place) + step, -1, cells));
  };
  for (int k = 0; k < 9; ++k) {
    if (selects(grid, paint, cell_at((paint.xmin - grid.xmin) / grid.dx, k % 3 - 1, grid.nx),
                cell_at((paint.ymin - grid.ymin) / grid.dy, k / 3 - 1, grid.ny)))
      return true;
  }
  return false;
}

Picture picture_of(const Problem& problem) {
  constexpr std::size_t most_states = 32;
  if (problem.states.size() > most_states) {
    Picture all{.varies_in_x = true, .varies_in_y = true};
    for (const auto& [number, state] : problem.states) all.states.insert(number);
    return all;
  }
  const Grid grid = Block(problem, 0, 1).grid();
  std::map<int, Paint, std::greater<>> paints;  // the uppermost first
  std::set<int> columns, rows;
  const auto look_at = [&](double x, double y) {
    for (const int step : {-1, 0, 1}) {
      columns.insert(
          static_cast<int>(std::clamp<double>((x - grid.xmin) / grid.dx + step, 0, grid.nx - 1)));
      rows.insert(
          static_cast<int>(std::clamp<double>((y - grid.ymin) / grid.dy + step, 0, grid.ny - 1)));
    }
  };
  for (const auto& [number, state] : problem.states) {
    const Paint& paint = paints[number] = paint_of({}, problem, number);
    look_at(paint.xmax, paint.ymax);
    for (const double reach : {-paint.radius, 0.0, paint.radius})
      look_at(paint.xmin + reach, paint.ymin + reach);
  }
  for (int k = 0; k <= 16; ++k)
    look_at(grid.xmin + grid.dx * grid.nx * k / 16, grid.ymin + grid.dy * grid.ny * k / 16);

  const auto state_at = [&](int i, int j) {
    return std::ranges::find_if(paints,
                                [&](const auto& own) { return selects(grid, own.second, i, j); })
        ->first;
  };
  Picture picture;
  for (const int j : rows) {
    for (const int i : columns) {
      const int state = state_at(i, j);
      picture.states.insert(state);
      picture.varies_in_x = picture.varies_in_x || state != state_at(0, j);
      picture.varies_in_y = picture.varies_in_y || state != state_at(i, 0);
    }
  }
  return picture;
}

}  // namespace tercet::hydro

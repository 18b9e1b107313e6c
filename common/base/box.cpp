#include "common/base/box.h"

namespace tercet {

std::vector<Box> subtract(Box whole, Box hole) {
  hole = intersect(whole, hole);
  std::vector<Box> parts{whole};
  if (!is_empty(hole)) {
    parts = {{whole.i0, whole.i1, whole.j0, hole.j0},
             {whole.i0, hole.i0, hole.j0, hole.j1},
             {hole.i1, whole.i1, hole.j0, hole.j1},
             {whole.i0, whole.i1, hole.j1, whole.j1}};
  }
  std::erase_if(parts, is_empty);
  return parts;
}

int cut_position(int first, int end, int parts, int part, int step) {
  if (part == parts) return end;
  // Rounding up gives the last part, which also takes the remainder, the fewest whole steps.
  const Index steps = (end - first) / step;
  return first + static_cast<int>((steps * part + parts - 1) / parts) * step;
}

std::vector<Box> split(Box box, int columns, int rows, int column_step, int row_step) {
  const auto x = [&](int k) { return cut_position(box.i0, box.i1, columns, k, column_step); };
  const auto y = [&](int k) { return cut_position(box.j0, box.j1, rows, k, row_step); };
  std::vector<Box> tiles;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      tiles.push_back({x(column), x(column + 1), y(row), y(row + 1)});
    }
  }
  std::erase_if(tiles, is_empty);
  return tiles;
}

}  // namespace tercet

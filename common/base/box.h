// Rectangles of points on a structured mesh.
#pragma once

#include <algorithm>
#include <vector>

#include "common/base/types.h"

namespace tercet {

constexpr int width(Box box) { return box.i1 - box.i0; }
constexpr int height(Box box) { return box.j1 - box.j0; }
constexpr bool is_empty(Box box) { return box.i1 <= box.i0 || box.j1 <= box.j0; }
constexpr Index area(Box box) { return is_empty(box) ? 0 : Index{width(box)} * height(box); }

// The box with `margin` more points on every side. An empty box stays empty.
constexpr Box grow(Box box, int margin) {
  if (is_empty(box)) return {};
  return {box.i0 - margin, box.i1 + margin, box.j0 - margin, box.j1 + margin};
}

constexpr Box intersect(Box a, Box b) {
  const Box common{std::max(a.i0, b.i0), std::min(a.i1, b.i1), std::max(a.j0, b.j0),
                   std::min(a.j1, b.j1)};
  return is_empty(common) ? Box{} : common;
}

// Up to four boxes that hold the points of `whole` outside `hole`.
std::vector<Box> subtract(Box whole, Box hole);

// Where part `part` of `parts` begins when [first, end) is cut as evenly as cuts a multiple of
// `step` from `first` allow. Every part is at least `step` long if parts <= (end - first)/step.
int cut_position(int first, int end, int parts, int part, int step = 1);

// Cuts a box into `columns` by `rows` tiles, listed row by row, with cuts in each direction at
// multiples of that direction's step.
std::vector<Box> split(Box box, int columns, int rows, int column_step = 1, int row_step = 1);

}  // namespace tercet

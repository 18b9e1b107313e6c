// A mesh and the fields on it, as a viewer sees them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/io/layout.h"

namespace tercet {

// A plane grid has only `x` and `y`. Any other mesh has `positions` and `corners` instead.
struct FieldMesh {
  ArrayLayout points;
  ArrayLayout cells;
  std::vector<double> x, y;       // all of the grid's lines
  std::vector<double> positions;  // three per local point
  std::vector<double> corners;    // global points by local cell, in VTK's order
  Index corners_per_cell = 0;     // 4 for tetrahedra, 8 for hexahedra
};

enum class Centre { point, cell };

struct FieldSource {
  std::string name;
  Centre centre;
  Index width;                                  // 1, or 3 for a vector
  std::function<std::vector<double>()> values;  // by local point or cell; collective
};

}  // namespace tercet

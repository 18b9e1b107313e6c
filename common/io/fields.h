// A mesh and the fields on it, as a viewer sees them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/io/layout.h"

namespace tercet {

struct FieldMesh {
  ArrayLayout points;
  ArrayLayout cells;
  std::vector<double> x, y;       // all lines of a plane grid; otherwise empty
  std::vector<double> positions;  // three per local point
  std::vector<double> corners;    // global points by local cell, in VTK's order
  Index corners_per_cell = 0;     // 4 for quadrilaterals and tetrahedra, 8 for hexahedra
};

enum class Centre { point, cell };

struct FieldSource {
  std::string name;
  Centre centre;
  Index width;                                  // 1, or 3 for a vector
  std::function<std::vector<double>()> values;  // by local point or cell; collective
  std::vector<std::string> labels;  // of the values 1, 2 and so on, if they stand for names
};

}  // namespace tercet

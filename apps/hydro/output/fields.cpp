#include "apps/hydro/output/fields.h"

#include "apps/hydro/solver/file_layout.h"
#include "apps/hydro/solver/snapshot.h"

namespace tercet::hydro {

FieldMesh field_mesh_of(const Block& block) {
  FieldMesh mesh{.points = layout_of(block, Centre::point),
                 .cells = layout_of(block, Centre::cell),
                 .corners_per_cell = 4};
  const Box vertices = block.vertices();
  const Box cells = block.cells();
  mesh.positions.reserve(3 * static_cast<std::size_t>(area(vertices)));
  mesh.corners.reserve(4 * static_cast<std::size_t>(area(cells)));
  const double row = block.grid().nx + 1;
  for (int j = vertices.j0; j < vertices.j1; ++j) {
    for (int i = vertices.i0; i < vertices.i1; ++i) {
      mesh.positions.insert(mesh.positions.end(),
                            {x_of(block.grid(), i), y_of(block.grid(), j), 0});
      if (i >= cells.i1 || j >= cells.j1) continue;
      const double first = j * row + i;
      mesh.corners.insert(mesh.corners.end(), {first, first + 1, first + row + 1, first + row});
    }
  }
  for (int i = 0; i <= block.grid().nx; ++i) mesh.x.push_back(x_of(block.grid(), i));
  for (int j = 0; j <= block.grid().ny; ++j) mesh.y.push_back(y_of(block.grid(), j));
  return mesh;
}

std::vector<FieldSource> field_sources(const Block& block, const Flow& state) {
  // `values_at` returns the array of a point's values.
  const auto source = [&](const char* name, Centre centre, auto values_at) {
    const Box box = points_of(block, centre);
    constexpr Index count =
        std::tuple_size_v<std::invoke_result_t<decltype(values_at), const Snapshot&, int, int>>;
    return FieldSource{name, centre, count, [&block, &state, box, values_at] {
                         std::vector<double> values;
                         values.reserve(static_cast<std::size_t>(area(box) * count));
                         for_each_point(block, state, box, [&](const Snapshot& at, int i, int j) {
                           for (const double value : values_at(at, i, j)) values.push_back(value);
                         });
                         return values;
                       }};
  };
  return {source("density", Centre::cell,
                 [](auto& at, int i, int j) { return std::array{at.value(density, i, j)}; }),
          source("energy", Centre::cell,
                 [](auto& at, int i, int j) { return std::array{at.value(energy, i, j)}; }),
          source("pressure", Centre::cell,
                 [](auto& at, int i, int j) { return std::array{at.pressure(i, j)}; }),
          source("viscosity", Centre::cell,
                 [](auto& at, int i, int j) { return std::array{at.viscosity(i, j)}; }),
          source("velocity", Centre::point, [](auto& at, int i, int j) {
            return std::array{at.value(xvel, i, j), at.value(yvel, i, j), 0.0};
          })};
}

}  // namespace tercet::hydro

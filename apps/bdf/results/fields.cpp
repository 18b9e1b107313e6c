#include "apps/bdf/results/fields.h"

namespace tercet::bdf {

ArrayLayout layout_by_element(const Nodes& nodes, Index count) {
  std::vector<ArrayLayout::Run> runs;
  for (int element = 0; element < nodes.elements(); ++element) {
    const Index first = nodes.topology().element(element).number * count;
    if (runs.empty() || runs.back().global + runs.back().count != first)
      runs.push_back({first, element * count, 0});
    runs.back().count += count;
  }
  return {{nodes.all_elements() * count}, std::move(runs)};
}

std::vector<double> interleaved(int components,
                                const std::function<std::vector<double>(int)>& component) {
  std::vector<double> values;
  for (int c = 0; c < components; ++c) {
    const std::vector<double> own = component(c);
    values.resize(own.size() * static_cast<std::size_t>(components));
    for (auto place = static_cast<std::size_t>(c); const double value : own) {
      values[place] = value;
      place += static_cast<std::size_t>(components);
    }
  }
  return values;
}

FieldMesh field_mesh_of(const Space& space) {
  const Nodes& nodes = space.nodes();
  const int degree = nodes.degree();
  const int n = degree + 1;
  FieldMesh mesh{.points = layout_by_element(nodes, space.layout().points),
                 .cells = layout_by_element(nodes, Index{degree} * degree * degree),
                 .corners_per_cell = 8};
  const auto elements = static_cast<std::size_t>(space.layout().elements);
  mesh.positions.reserve(elements * static_cast<std::size_t>(3 * n * n * n));
  mesh.corners.reserve(elements * static_cast<std::size_t>(8 * degree * degree * degree));
  nodes.for_each_point([&](ElementPoint at) {
    std::ranges::copy(nodes.position(at), std::back_inserter(mesh.positions));
    if (std::ranges::max(point_indices(at.point, n)) == degree) return;
    for (const int above : {0, n * n}) {
      for (const int beside : {0, 1, n + 1, n})
        mesh.corners.push_back(static_cast<double>(nodes.global_index(at) + above + beside));
    }
  });
  return mesh;
}

std::vector<FieldSource> field_sources(Solver& solver) {
  const State& state = solver.state();
  Operators& operators = solver.operators();
  Space& space = operators.space();
  const auto velocity = [&] {
    return interleaved(3, [&](int c) { return space.download(state.velocity.q, c); });
  };
  const auto vorticity = [&] {
    operators.averaged_curl(state.velocity.q, solver.spare_vector());
    return interleaved(3, [&](int c) { return space.download(solver.spare_vector(), c); });
  };
  const auto pressure = [&] {
    const double datum = solver.pressure_datum();
    std::vector<double> values = space.download(state.pressure);
    for (double& value : values) value -= datum;
    return values;
  };
  std::vector<FieldSource> sources{{"velocity", Centre::point, 3, velocity},
                                   {"pressure", Centre::point, 1, pressure},
                                   {"vorticity", Centre::point, 3, vorticity}};
  if (state.scalar.components > 0)
    sources.push_back({"scalar", Centre::point, 1, [&] { return space.download(state.scalar.q); }});
  return sources;
}

}  // namespace tercet::bdf

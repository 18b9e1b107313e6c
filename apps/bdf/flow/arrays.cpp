#include "apps/bdf/flow/arrays.h"

#include <fmt/format.h>

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

// For `count` items in each element.
ArrayLayout layout_by_element(const Space& space, Index count) {
  return {{space.box().shape().element_count() * count},
          {{space.first_element() * count, 0, space.layout().elements * count}}};
}

std::vector<double> numbers_of(const HexBoxShape& shape) {
  std::vector<double> numbers{static_cast<double>(shape.degree), shape.deformation};
  for (std::size_t d = 0; d < 3; ++d) {
    numbers.insert(numbers.end(),
                   {static_cast<double>(shape.elements[d]), shape.lower[d], shape.upper[d],
                    shape.periodic[d] ? 1.0 : 0.0, shape.grading[d]});
  }
  return numbers;
}

std::vector<double> interleaved(const Space& space, const Field& field, int components) {
  std::vector<double> values;
  for (int c = 0; c < components; ++c) {
    const std::vector<double> component = space.download(field, c);
    values.resize(component.size() * static_cast<std::size_t>(components));
    for (auto place = static_cast<std::size_t>(c); const double value : component) {
      values[place] = value;
      place += static_cast<std::size_t>(components);
    }
  }
  return values;
}

}  // namespace

void save_state(ArrayWriter& checkpoint, Solver& solver) {
  const Space& space = solver.operators().space();
  State& state = solver.state();
  checkpoint.write("mesh", numbers_of(space.box().shape()));
  checkpoint.write("earlier_steps", state.clock.earlier_steps);
  checkpoint.write("last_step", state.last_step.numbers());
  checkpoint.set("time_residue", state.clock.time_residue);
  checkpoint.set("projection_count", Index{state.projection.count});
  const ArrayLayout layout = layout_by_element(space, space.layout().points);
  for (const auto& [name, field, components] : state.fields()) {
    for (int c = 0; c < components; ++c)
      checkpoint.write(fmt::format("{}_{}", name, c), layout, space.download(field, c));
  }
}

void load_state(const ArrayReader& checkpoint, Solver& solver) {
  const Space& space = solver.operators().space();
  State& state = solver.state();
  if (checkpoint.read("mesh") != numbers_of(space.box().shape())) {
    checkpoint.refuse("it is for another mesh than this deck's " + to_text(space.box().shape()));
  }
  const std::vector<double> steps = checkpoint.read("earlier_steps");
  state.clock = {checkpoint.get<Index>("step"),
                 checkpoint.get<double>("time"),
                 checkpoint.get<double>("time_residue"),
                 {steps.at(0), steps.at(1)}};
  const std::vector<double> last = checkpoint.read("last_step");
  state.last_step = {last.at(0), last.at(1), last.at(2), last.at(3), last.at(4)};
  const Index room = state.projection.solutions.size() / space.layout().stride;
  state.projection.count =
      static_cast<int>(std::min(checkpoint.get<Index>("projection_count"), room));

  const ArrayLayout layout = layout_by_element(space, space.layout().points);
  std::vector<double> values(
      static_cast<std::size_t>(Index{space.layout().elements} * space.layout().points));
  for (const auto& [name, field, components] : state.fields()) {
    for (int c = 0; c < components; ++c) {
      checkpoint.read(fmt::format("{}_{}", name, c), layout, values);
      space.upload(values, field, c);
    }
  }
}

FieldMesh field_mesh_of(const Space& space) {
  const HexBox& box = space.box();
  const int degree = box.shape().degree;
  const int n = degree + 1;
  FieldMesh mesh{.points = layout_by_element(space, space.layout().points),
                 .cells = layout_by_element(space, Index{degree} * degree * degree),
                 .corners_per_cell = 8};
  const auto elements = static_cast<std::size_t>(space.layout().elements);
  mesh.positions.reserve(elements * static_cast<std::size_t>(3 * n * n * n));
  mesh.corners.reserve(elements * static_cast<std::size_t>(8 * degree * degree * degree));
  space.for_each_point([&](ElementPoint at) {
    std::ranges::copy(box.position(at), std::back_inserter(mesh.positions));
    if (std::ranges::max(box.point_indices(at.point)) == degree) return;
    for (const int above : {0, n * n}) {
      for (const int beside : {0, 1, n + 1, n})
        mesh.corners.push_back(
            static_cast<double>(at.element * n * n * n + at.point + above + beside));
    }
  });
  return mesh;
}

std::vector<FieldSource> field_sources(Solver& solver) {
  const State& state = solver.state();
  Operators& operators = solver.operators();
  Space& space = operators.space();
  const auto vorticity = [&] {
    operators.averaged_curl(state.velocity.q, solver.spare_vector());
    return interleaved(space, solver.spare_vector(), 3);
  };
  const auto pressure = [&] {
    const double mean = moments_of(space, operators.geometry().mass, state.pressure).sum /
                        operators.geometry().volume;
    std::vector<double> values = space.download(state.pressure);
    for (double& value : values) value -= mean;
    return values;
  };
  std::vector<FieldSource> sources{
      {"velocity", Centre::point, 3, [&] { return interleaved(space, state.velocity.q, 3); }},
      {"pressure", Centre::point, 1, pressure},
      {"vorticity", Centre::point, 3, vorticity}};
  if (state.scalar.components > 0)
    sources.push_back({"scalar", Centre::point, 1, [&] { return space.download(state.scalar.q); }});
  return sources;
}

}  // namespace tercet::bdf

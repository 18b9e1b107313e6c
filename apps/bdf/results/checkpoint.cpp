#include "apps/bdf/results/checkpoint.h"

#include <fmt/format.h>

#include "apps/bdf/results/fields.h"

namespace tercet::bdf {
namespace {

// Numbers by which a restart recognises the mesh. They suffice for a plain box; for any other mesh
// the positions of each element's landmarks are saved too.
std::vector<double> numbers_of(const MeshSource& mesh) {
  const MeshConfig& config = mesh.config();
  const auto degree = static_cast<double>(config.degree);
  if (!config.is_plain_box()) return {degree, static_cast<double>(mesh.element_count())};
  const HexBox& box = config.box;
  std::vector<double> numbers{degree, box.deformation};
  for (std::size_t d = 0; d < 3; ++d) {
    numbers.insert(numbers.end(), {static_cast<double>(box.elements[d]), box.lower[d], box.upper[d],
                                   box.is_periodic(d) ? 1.0 : 0.0, box.grading[d]});
  }
  return numbers;
}

// Each element's corners, and the nodes nearest the middles of its edges and faces.
constexpr int landmarks = 27;

std::vector<double> landmarks_of(const Nodes& nodes) {
  std::vector<double> positions;
  for (int element = 0; element < nodes.elements(); ++element) {
    for (int landmark = 0; landmark < landmarks; ++landmark) {
      Triple at = point_indices(landmark, 3);
      for (int& index : at) index = index * nodes.degree() / 2;
      std::ranges::copy(nodes.position({element, point_at(at, nodes.basis().size())}),
                        std::back_inserter(positions));
    }
  }
  return positions;
}

void save_numbers(ArrayWriter& checkpoint, const std::string& name,
                  const std::vector<double*>& numbers) {
  std::vector<double> values;
  values.reserve(numbers.size());
  for (const double* number : numbers) values.push_back(*number);
  checkpoint.write(name, values);
}

// False, and nothing is loaded, unless the checkpoint has as many.
bool load_numbers(const ArrayReader& checkpoint, const std::string& name,
                  const std::vector<double*>& numbers) {
  const std::vector<double> values = checkpoint.read(name);
  if (values.size() != numbers.size()) return false;
  for (auto value = values.begin(); double* number : numbers) *number = *value++;
  return true;
}

void save_corrections(ArrayWriter& checkpoint, const std::string& name, Corrections& corrections) {
  if (corrections.components == 0) return;
  save_numbers(checkpoint, name, corrections.numbers());
  for (int age = 0; const Field& level : corrections.levels)
    save_field(checkpoint, corrections.space, fmt::format("{}{}", name, age++), level,
               corrections.components);
}

// They only give a first guess, so a checkpoint may lack them.
void load_corrections(const ArrayReader& checkpoint, const std::string& name,
                      Corrections& corrections) {
  if (!checkpoint.has_array(name) || !load_numbers(checkpoint, name, corrections.numbers())) return;
  for (int age = 0; Field & level : corrections.levels)
    load_field(checkpoint, corrections.space, fmt::format("{}{}", name, age++), level,
               corrections.components);
}

}  // namespace

void save_field(ArrayWriter& checkpoint, const Space& space, const std::string& name,
                const Field& field, int components) {
  const ArrayLayout layout = layout_by_element(space.nodes(), space.layout().points);
  const Stored type = field.precision() == Precision::in_single ? Stored::float32 : Stored::float64;
  for (int c = 0; c < components; ++c)
    checkpoint.write(fmt::format("{}_{}", name, c), layout, space.download(field, c), 1, type);
}

void load_field(const ArrayReader& checkpoint, const Space& space, const std::string& name,
                Field& field, int components) {
  const Nodes& nodes = space.nodes();
  const ArrayLayout layout = layout_by_element(nodes, nodes.points());
  std::vector<double> values(nodes.place({nodes.elements(), 0}));
  for (int c = 0; c < components; ++c) {
    checkpoint.read(fmt::format("{}_{}", name, c), layout, values);
    space.upload(values, field, c);
  }
}

void save_state(ArrayWriter& checkpoint, const MeshSource& mesh, Solver& solver) {
  const Space& space = solver.operators().space();
  State& state = solver.state();
  checkpoint.write("mesh", numbers_of(mesh));
  if (!mesh.config().is_plain_box())
    checkpoint.write("landmarks", layout_by_element(space.nodes(), landmarks),
                     landmarks_of(space.nodes()), 3);
  checkpoint.write("earlier_steps", state.clock.earlier_steps);
  checkpoint.write("last_step", state.last_step.numbers());
  checkpoint.write("iteration_tally", state.iteration_tally);
  save_numbers(checkpoint, "step_control", state.controls());
  checkpoint.set("driving_force", state.driving_force);
  checkpoint.set("time_residue", state.clock.time_residue);
  checkpoint.set("projection_count", Index{state.projection.count});
  checkpoint.set("projection_newest", Index{state.projection.newest});
  for (const auto& [name, field, components] : state.fields())
    save_field(checkpoint, space, name, field, components);
  save_corrections(checkpoint, "velocity_corrections", state.velocity_corrections);
  save_corrections(checkpoint, "scalar_corrections", state.scalar_corrections);
}

void load_state(const ArrayReader& checkpoint, const MeshSource& mesh, Solver& solver) {
  const Space& space = solver.operators().space();
  State& state = solver.state();
  if (checkpoint.read("mesh") != numbers_of(mesh))
    checkpoint.refuse("it is for another mesh than this deck's " + mesh.description());
  if (!mesh.config().is_plain_box()) {
    checkpoint.require_mesh("landmarks", layout_by_element(space.nodes(), landmarks),
                            landmarks_of(space.nodes()), 3,
                            1e-6 * solver.operators().geometry().least_spacing);
  }
  const std::vector<double> tally = checkpoint.read("iteration_tally");
  state.iteration_tally = {tally.at(0), tally.at(1)};
  state.driving_force = checkpoint.get<double>("driving_force");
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
  for (const auto& [name, field, components] : state.fields())
    load_field(checkpoint, space, name, field, components);
  // Release 0.1 filled its set in order.
  const Index newest =
      checkpoint.has("projection_newest") ? checkpoint.get<Index>("projection_newest") : room;
  state.projection.newest =
      static_cast<int>(std::clamp<Index>(newest, 0, std::max(state.projection.count - 1, 0)));
  load_corrections(checkpoint, "velocity_corrections", state.velocity_corrections);
  load_corrections(checkpoint, "scalar_corrections", state.scalar_corrections);
  // There are none in format 1, and others if a restart names the faces anew.
  solver.adopt_loaded_state(load_numbers(checkpoint, "step_control", state.controls()));
}

}  // namespace tercet::bdf

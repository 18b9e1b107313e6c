#include "apps/bdf/deck/solver_table.h"

#include <fmt/format.h>

namespace tercet::bdf {
namespace {

// Why the fast diagonalisation cannot serve a flow, or nothing if it can.
std::string obstacle_to_fdm(const Flow& flow) {
  constexpr int most_nodes_per_side = 2048;  // its set-up grows as the cube of this
  const MeshConfig& mesh = flow.mesh;
  if (mesh.file) return "takes only a box";
  if (flow.has_face(FaceType::outflow)) return "takes no outflow";
  for (std::size_t d = 0; d < 3; ++d) {
    if (const int nodes = mesh.box.nodes(d, mesh.degree); nodes > most_nodes_per_side) {
      return fmt::format("takes at most {} nodes along a side, and the mesh has {}",
                         most_nodes_per_side, nodes);
    }
  }
  return "";
}

PressureMethod read_method(Settings& settings, const Flow& flow) {
  constexpr std::array<std::string_view, 3> names{"fdm", "jacobi", "multigrid"};
  const std::string obstacle = obstacle_to_fdm(flow);
  const DeckValue* name = settings.take("solver.preconditioner");
  if (name == nullptr) {
    const bool suits_fdm =
        obstacle.empty() && flow.mesh.is_plain_box() && !flow.has_face(FaceType::symmetry);
    return suits_fdm ? PressureMethod::fdm : PressureMethod::multigrid;
  }
  const auto method = static_cast<PressureMethod>(name->choice(names));
  if (method == PressureMethod::fdm && !obstacle.empty())
    name->reject(fmt::format("is the fast diagonalisation, which {}: use \"multigrid\"", obstacle));
  return method;
}

}  // namespace

Smoothing read_smoothing(Settings& settings) {
  constexpr std::array<std::string_view, 2> names{"schwarz", "jacobi"};
  constexpr Index highest_smoothing = 16;
  Smoothing smoothing;
  settings.set_choice("solver.smoother", names, smoothing.smoother);
  settings.set_whole("solver.smoothing", 1, highest_smoothing, smoothing.degree);
  return smoothing;
}

void read_most_iterations(Settings& settings, Flow& flow) {
  settings.set_whole("solver.max_iterations", 1, 1'000'000, flow.most_iterations);
}

void read_solvers(Settings& settings, Flow& flow, Equation& scalar) {
  PressureSettings& pressure = flow.pressure;
  const auto read_tolerance = [&](const std::string& key, Tolerance& tolerance) {
    settings.set(key, &DeckValue::positive, tolerance.value);
    tolerance.is_given = settings.deck.has(key);
  };
  read_tolerance("solver.pressure_tolerance", pressure.tolerance);
  read_tolerance("solver.velocity_tolerance", flow.velocity.tolerance);
  read_tolerance("solver.scalar_tolerance", scalar.tolerance);
  read_most_iterations(settings, flow);
  settings.set("solver.dealias", &DeckValue::truth, flow.dealias);
  pressure.method = read_method(settings, flow);
  if (pressure.method == PressureMethod::multigrid) pressure.smoothing = read_smoothing(settings);
  const bool is_direct = pressure.method == PressureMethod::fdm && flow.mesh.is_plain_box() &&
                         flow.mesh.box.deformation == 0;
  constexpr int most_projected = 32;
  pressure.projection = is_direct ? 0 : 8;
  settings.set_whole("solver.projection", 0, most_projected, pressure.projection);
}

}  // namespace tercet::bdf

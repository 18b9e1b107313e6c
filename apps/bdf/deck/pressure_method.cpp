#include "apps/bdf/deck/pressure_method.h"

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

// Its set-up takes the cube of the nodes along each side. Within this limit, that costs no more
// than the rest of the set-up, which is linear.
bool is_too_long_for_fdm(const MeshConfig& mesh) {
  constexpr double most_per_point = 1000, negligible = 1e7;
  double cubes = 0;
  for (std::size_t d = 0; d < 3; ++d) cubes += std::pow(mesh.box.nodes(d, mesh.degree), 3);
  return cubes > negligible + most_per_point * static_cast<double>(mesh.box.element_count()) *
                                  mesh.element_points();
}

PressureMethod read_method(TomlDeck& deck, const Flow& flow) {
  constexpr std::array<std::string_view, 3> names{"fdm", "jacobi", "multigrid"};
  const std::string obstacle = obstacle_to_fdm(flow);
  const DeckValue* name = deck.take("solver.preconditioner");
  if (name == nullptr) {
    const bool suits_fdm = obstacle.empty() && flow.mesh.is_plain_box() &&
                           !flow.has_face(FaceType::symmetry) && !is_too_long_for_fdm(flow.mesh);
    return suits_fdm ? PressureMethod::fdm : PressureMethod::multigrid;
  }
  const auto method = static_cast<PressureMethod>(name->choice(names));
  if (method == PressureMethod::fdm && !obstacle.empty())
    name->reject(fmt::format("is the fast diagonalisation, which {}: use \"multigrid\"", obstacle));
  return method;
}

}  // namespace

void choose_pressure_method(TomlDeck& deck, Flow& flow) {
  flow.pressure.method = read_method(deck, flow);
  const bool is_direct = flow.pressure.method == PressureMethod::fdm && flow.mesh.is_plain_box() &&
                         flow.mesh.box.deformation == 0;
  flow.pressure.projection = is_direct ? 0 : 8;
}

}  // namespace tercet::bdf

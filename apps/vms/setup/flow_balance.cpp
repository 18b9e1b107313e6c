#include "apps/vms/setup/flow_balance.h"

#include <fmt/format.h>

#include "apps/vms/setup/records.h"
#include "common/mesh/wall_flux.h"

namespace tercet::vms {
namespace {

// A node whose velocity is given, with the area vector of all the faces round it.
struct GivenNode {
  std::size_t term;
  std::size_t piece;
  Point area;
};

std::size_t piece_at(const TetMesh& mesh, const TetPart& part, std::size_t node) {
  return static_cast<std::size_t>(mesh.piece_of(part.mesh_nodes[node]));
}

// Those of this rank, in the pieces that have no outlet with a free node.
std::vector<GivenNode> nodes_of_closed_pieces(const Problem& problem, const Domain& domain,
                                              const TetMesh& mesh, const Communicator& world) {
  const Adjacency& terms = domain.boundary.terms().faces;
  std::vector<std::int64_t> outlet_nodes(static_cast<std::size_t>(mesh.piece_count()));
  std::map<std::size_t, Point> areas;  // by node
  for (const Surface& surface : domain.boundary.surfaces()) {
    for (const SurfaceNode& at : surface.nodes) {
      const auto node = static_cast<std::size_t>(at.node);
      if (!domain.part.owned[node] || terms[node].empty()) continue;
      const Face& face = problem.faces[static_cast<std::size_t>(terms[node].front())];
      if (face.is_outlet()) {
        ++outlet_nodes[piece_at(mesh, domain.part, node)];
      } else if (face.has_given_velocity()) {
        areas[node] = areas[node] + at.normal;
      }
    }
  }
  world.sum(outlet_nodes);
  std::vector<GivenNode> nodes;
  for (const auto& [node, area] : areas) {
    const std::size_t piece = piece_at(mesh, domain.part, node);
    if (outlet_nodes[piece] == 0)
      nodes.push_back({static_cast<std::size_t>(terms.first[node]), piece, area});
  }
  return nodes;
}

// The run, or if its length is not known yet, a period or the time to cross the mesh.
double time_to_watch(const Problem& problem, const Scales& scales) {
  if (const std::optional<double> end = problem.end_time()) return *end;
  if (problem.time.dt && problem.time.steps)
    return *problem.time.dt * static_cast<double>(*problem.time.steps);
  double time = scales.length / std::max(scales.speed, 0.1 * scales.sound_speed);
  for (const Face& face : problem.faces)
    time = std::max(time, face.waveform ? face.waveform->period() : 0);
  return time;
}

std::string faces_of_piece(const Problem& problem, const Domain& domain, const TetMesh& mesh,
                           std::size_t piece, const Communicator& world) {
  std::vector<std::int64_t> nodes_in_piece;  // by face
  nodes_in_piece.reserve(problem.faces.size());
  for (const Surface& surface : domain.boundary.surfaces()) {
    nodes_in_piece.push_back(std::ranges::count_if(surface.nodes, [&](const SurfaceNode& at) {
      return piece_at(mesh, domain.part, static_cast<std::size_t>(at.node)) == piece;
    }));
  }
  world.sum(nodes_in_piece);
  std::string names;
  for (std::size_t k = 0; const Face& face : problem.faces) {
    if (nodes_in_piece[k++] > 0)
      names += fmt::format("{}'{}'", names.empty() ? "" : ", ", face.name);
  }
  return names;
}

}  // namespace

void check_flow_balance(const Config& config, const Domain& domain, const TetMesh& mesh,
                        const Scales& scales, const RunContext& run) {
  const Problem& problem = config.problem;
  const std::vector<GivenNode> nodes = nodes_of_closed_pieces(problem, domain, mesh, run.world);
  if (!run.world.any(!nodes.empty())) return;
  const auto has_varying_velocity = [](const Face& face) { return face.velocity.varies_in_time(); };
  // Primes, to stay out of step with a period. A velocity is a formula at each node, and so costs
  // more.
  const int intervals = !problem.varies_in_time()                                  ? 0
                        : std::ranges::any_of(problem.faces, has_varying_velocity) ? 97
                                                                                   : 997;
  const BoundaryTerms& terms = domain.boundary.terms();
  std::vector<double> vectors = terms.vectors;
  std::vector<FluxBalance> balances(static_cast<std::size_t>(mesh.piece_count()));
  for (int instant = 0; instant <= intervals; ++instant) {
    const double time = time_to_watch(problem, scales) * instant / std::max(intervals, 1);
    std::vector<WallFlux> fluxes(balances.size());
    try {
      domain.boundary.update_velocities(vectors, time);
      for (const GivenNode& at : nodes) {
        const Face& face = problem.faces[static_cast<std::size_t>(terms.faces.items[at.term])];
        const double factor = face.type == FaceType::inflow ? face.inflow_at(time) : 1;
        fluxes[at.piece].add(at.area, factor * point_at(vectors, 4 * at.term));
      }
    } catch (const InputError&) {
      std::ranges::fill(fluxes, WallFlux());  // the run reports the formula, if it gets that far
    }
    sum_over_ranks(fluxes, run.world);
    for (std::size_t piece = 0; piece < fluxes.size(); ++piece)
      balances[piece].add(fluxes[piece], time);
  }
  const auto worst = std::ranges::find_if(balances, &FluxBalance::is_upset);
  if (worst == balances.end()) return;
  const std::string place =
      balances.size() == 1
          ? "the mesh has no outlet"
          : fmt::format(
                "the mesh is in {} unjoined pieces, and the one with the faces {} has no outlet",
                balances.size(),
                faces_of_piece(problem, domain, mesh,
                               static_cast<std::size_t>(worst - balances.begin()), run.world));
  run.console.note(wrong(
      "net-inflow",
      fmt::format(
          "{}: {}, but its faces {}. The flow has no way out, so the answer will be wrong: {}",
          config.name, place, worst->describe(),
          balances.size() == 1 ? "balance them, or add an outflow face with nodes off its rim"
                               : "join the pieces, as Gmsh's BooleanFragments does")));
}

}  // namespace tercet::vms

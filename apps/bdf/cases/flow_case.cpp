#include "apps/bdf/cases/flow_case.h"

#include <fmt/format.h>

#include "apps/bdf/cases/mesh_case.h"
#include "apps/bdf/cases/modules.h"
#include "apps/bdf/deck/deck.h"
#include "apps/bdf/deck/faces.h"
#include "apps/bdf/deck/key_tables.h"
#include "apps/bdf/results/probe_sites.h"
#include "apps/bdf/results/simulation.h"
#include "apps/bdf/results/time_averages.h"
#include "common/device/warm_up.h"

namespace tercet::bdf {
namespace {

// The solvers slow down on flat elements, which the one layer of a 2D mesh need not have.
void check_depth(const RankMesh& part, const RunContext& run) {
  const int last = part.nodes.degree(), n = last + 1;
  double width = 0, depth = 0;
  for (int element = 0; element < part.nodes.elements(); ++element) {
    const auto distance_to = [&](Triple at) {
      return norm(part.nodes.position({element, point_at(at, n)}) -
                  part.nodes.position({element, 0}));
    };
    width = std::max(width, distance_to({last, last, 0}));
    depth = distance_to({0, 0, last});
  }
  width = run.world.max(width);
  if (width <= 5 * run.world.max(depth)) return;
  run.console.note(warning(
      "thin-layer",
      fmt::format("the 2D mesh has elements {:.3g} wide, which is far more than its depth: set "
                  "mesh.depth near that, or the solvers will be slow. Forces grow with the depth",
                  width)));
}

// Ended there and in one part, it launches every kernel once.
void take_one_step(Flow flow, Discretisation& shared) {
  flow.time.steps = 1;
  if (flow.time.start == Start::graded) flow.time.start = Start::ramp;
  Console silent(false, true);
  Solver(flow, shared, silent).step();
}

class FlowCase final : public MeshCase {
 public:
  // The faces must match the mesh.
  FlowCase(FlowConfig config, std::shared_ptr<SharedMesh> mesh)
      : MeshCase(std::move(config), std::move(mesh)) {}

  void use_single_precision() override { set_precision(Precision::in_single); }

  [[nodiscard]] Facts facts() const override {
    const Flow& flow = config().flow;
    Facts facts = facts_with(result_names(flow));
    std::ranges::copy(flow_modules(config()), std::back_inserter(facts.modules));
    facts.has_state = true;
    facts.ensemble = flow.ensemble;
    return facts;
  }

  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    const Flow& flow = config().flow;
    const double field = field_bytes(rank, ranks);
    const double cells_per_point = std::pow(flow.mesh.degree / (flow.mesh.degree + 1.0), 3);
    MemoryExtras extras = MeshCase::memory_extras(rank, ranks);
    extras.field_mesh = (3 + 8 * cells_per_point) * field;
    extras.fields = ((flow.scalar ? 8 : 7) + averaged_components()) * field;
    extras.field_buffer = 5 * field;
    extras.checkpoint_buffer = extras.restart_buffer = 2 * field;
    extras.largest_array = std::max(
        extras.largest_array, std::max(flow.pressure.projection, averaged_components()) * field);
    return extras;
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    const std::optional<Averaging>& averaging = config().flow.averaging;
    std::vector<Output> files{{options.output_dir / history_name},
                              {options.output_dir / profile_name}};
    files.back().is_written = averaging && averaging->profile_direction;
    return files;
  }

  [[nodiscard]] Physics physics() const override {
    Physics physics = settings_of(config());
    for (const InputFile& file : mesh()->source().input_files())
      physics["mesh.file"] = "checksum " + file.checksum;
    return physics;
  }

  void prepare(const RunContext& run) override {
    const Flow& flow = config().flow;
    MeshCase::prepare(run);
    const RankMesh& part = mesh()->part(run.world);
    require_aligned_symmetry(part, flow.faces, run.world);
    find_sites(part, flow.probes, run.world);
    if (mesh()->source().is_plane()) check_depth(part, run);
    constexpr int many_ranks = 16;
    if (flow.pressure.method == PressureMethod::fdm && run.world.size() >= many_ranks) {
      run.console.note(
          warning("many-transposes",
                  "the fast diagonalisation has every rank send to every other: on this many, "
                  "solver.preconditioner = \"multigrid\" may be faster"));
    }
    foresee_inflow(flow, part, run.world, run.console);
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    TomlDeck deck = open_deck(other);
    const std::optional<FlowConfig> its = on_this_mesh(deck, other.name);
    return its && its->flow == config().flow;
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    const bool is_first = !mesh()->is_on_device();
    Discretisation& shared = mesh()->on_device(device, run.world, config().method);
    const bool is_all_cpu = !run.world.any(!device.is_synchronous());
    if (is_first && !is_all_cpu) warm_up(device, [&] { take_one_step(config().flow, shared); });
    return start_flow(config(), run, shared);
  }

  [[nodiscard]] std::unique_ptr<Case> sample(
      const std::optional<DeckText>& given, const std::vector<Override>& overrides) const override {
    const DeckText text = text_or_empty(given);
    TomlDeck deck = open_deck(text, overrides);
    std::optional<FlowConfig> other = on_this_mesh(deck, text.name);
    if (!other || other->method.kernels != config().method.kernels) return nullptr;
    deck.require_all_taken();
    const bool needs_runs = other->flow.pressure.method == PressureMethod::fdm;
    if (needs_runs && mesh()->source().shares() != HexBox::Shares::runs) return nullptr;
    return std::make_unique<FlowCase>(std::move(*other), mesh());
  }

 private:
  // Nothing unless the deck is of a flow on this case's mesh.
  [[nodiscard]] std::optional<FlowConfig> on_this_mesh(TomlDeck& deck,
                                                       const std::string& name) const {
    if (read_mode(deck) != Mode::flow) return std::nullopt;
    FlowConfig other = read_flow(deck, name);
    if (!mesh()->source().holds(other.flow.mesh)) return std::nullopt;
    match_faces(other, mesh()->source());
    return other;
  }

  [[nodiscard]] int averaged_components() const {
    return config().flow.averaging ? TimeAverages::components(config().flow.scalar.has_value()) : 0;
  }

  [[nodiscard]] bool convects() const override { return true; }

  [[nodiscard]] double bytes_per_point() const override {
    return Solver::bytes_per_point(config().flow, config().method.precision, is_plainly_affine()) +
           8.0 * averaged_components();
  }
};

}  // namespace

std::unique_ptr<Case> read_flow_case(TomlDeck& deck, const std::string& name) {
  FlowConfig config = read_flow(deck, name);
  deck.require_all_taken();  // before a large file is read
  const bool has_multigrid = config.flow.pressure.method == PressureMethod::multigrid;
  auto mesh = std::make_shared<SharedMesh>(
      config, has_multigrid ? HexBox::Shares::blocks : HexBox::Shares::runs);
  match_faces(config, mesh->source());
  return std::make_unique<FlowCase>(std::move(config), std::move(mesh));
}

}  // namespace tercet::bdf

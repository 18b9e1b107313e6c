// tercet-hydro: the CloverLeaf scheme for the two-dimensional Euler equations.
#include <fmt/format.h>

#include <utility>

#include "apps/hydro/deck.h"
#include "apps/hydro/simulation.h"
#include "apps/hydro/solver.h"
#include "apps/hydro/test_problems.h"
#include "common/io/draft.h"
#include "common/run/app.h"
#include "modules/hydro_fields_module.h"
#include "modules/hydro_fused_module.h"
#include "modules/hydro_staged_module.h"

namespace tercet::hydro {
namespace {

constexpr const char* default_deck = "clover.in";

// docs/benchmarking.md says how these are counted.
constexpr auto flops_per_cell =
    std::to_array<std::pair<std::string_view, double>>({{"ideal_gas", 5},
                                                        {"viscosity", 105},
                                                        {"calc_dt", 49},
                                                        {"pdv_predict", 39},
                                                        {"accelerate", 28},
                                                        {"flux_calc", 8.5},
                                                        {"pdv_correct", 26},
                                                        {"advec_cell_flux", 74},
                                                        {"advec_cell_update", 27},
                                                        {"advec_mom_mass", 30},
                                                        {"advec_mom_flux", 54},
                                                        {"advec_mom_update", 18},
                                                        {"field_summary", 21},
                                                        {"step_limit", 159},
                                                        {"step_xy", 626},
                                                        {"step_yx", 626}});

class HydroCase final : public Case {
 public:
  HydroCase(const std::optional<DeckText>& deck, const std::vector<Override>& overrides)
      : config_(deck ? parse_deck(deck->text, deck->name)
                     : parse_deck(built_in_deck, "built-in deck")),
        is_built_in_(!deck) {
    const Config as_written = config_;
    apply_overrides(config_, overrides);
    validate(config_);
    if (config_.problem != as_written.problem && config_.controls.test_problem != 0 &&
        config_.origin("test_problem") == as_written.origin("test_problem")) {
      warnings_.push_back(
          fmt::format("--set changed the problem, so test_problem {} is not checked",
                      std::exchange(config_.controls.test_problem, 0)));
    }
  }

  [[nodiscard]] Facts facts() const override {
    const Problem& problem = config_.problem;
    const bool fused = config_.controls.kernels == Kernels::fused;
    const bool wide = problem.x_cells >= problem.y_cells;
    return {
        .description = fmt::format("{} x {} cells with {} kernels", problem.x_cells,
                                   problem.y_cells, fused ? "fused" : "staged"),
        .work = Index{problem.x_cells} * problem.y_cells,
        .work_unit = "cell",
        .size_origin = config_.origin(wide ? "x_cells" : "y_cells"),
        .result_names = {result_names.begin(), result_names.end()},
        .warnings = warnings_,
        .modules = {&hydro_fields_module(), fused ? &hydro_fused_module() : &hydro_staged_module()},
        .wants_profile = config_.controls.profiler_on,
        .ensemble = problem.ensemble,
        .flops = {flops_per_cell.begin(), flops_per_cell.end()}};
  }

  [[nodiscard]] double memory_bytes(int rank, int ranks) const override {
    return Solver::memory_bytes(Block(config_.problem, rank, ranks), config_.controls.kernels);
  }

  // A point has three coordinates and a cell four corners. They hold seven values between them.
  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    const Block block(config_.problem, rank, ranks);
    const double array = sizeof(double) * static_cast<double>(block.array_size());
    return {.field_mesh = 7 * array,
            .fields = 7 * array,
            .field_buffer = 3 * array,
            .checkpoint_buffer = array,
            .own_output = config_.controls.visit_frequency > 0 ? array : 0,
            .largest_array = array};
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return outputs_of(config_.controls, options);
  }

  [[nodiscard]] Physics physics() const override { return physics_of(config_); }

  // A solver rehearses its step. A few rows of gas at rest need as wide a strip as the real mesh.
  void try_device(const RunContext& run, Device& device) const override {
    const Problem trial{.states = {{1, {.density = 1, .energy = 1}}},
                        .x_cells = std::min(config_.problem.x_cells, 1024),
                        .y_cells = 2};
    const Solver solver(trial, config_.controls.kernels, device, run.world);
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    return parse_deck(other.text, other.name).problem == config_.problem;
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    // Like CloverLeaf, leave the built-in deck behind as a starting point.
    run.world.together([&] {
      const std::filesystem::path path = run.options.output_dir / default_deck;
      if (!is_built_in_ || !run.world.is_root()) return;
      if (std::error_code absent; !exists(path, absent)) Draft(path, built_in_deck).publish();
    });
    return start_simulation(config_, run, device);
  }

  [[nodiscard]] std::unique_ptr<Case> sample(
      const std::optional<DeckText>& deck, const std::vector<Override>& overrides) const override {
    const auto mesh_of = [](const Problem& p) {
      return std::tuple(p.x_cells, p.y_cells, p.xmin, p.xmax, p.ymin, p.ymax);
    };
    auto other = std::make_unique<HydroCase>(deck, overrides);
    return mesh_of(other->config_.problem) == mesh_of(config_.problem) ? std::move(other) : nullptr;
  }

 private:
  Config config_;
  bool is_built_in_;
  std::vector<std::string> warnings_;
};

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  return std::make_unique<HydroCase>(deck, overrides);
}

}  // namespace
}  // namespace tercet::hydro

int main(int argc, char** argv) {
  using namespace tercet;
  const App app{
      .usage = {.name = "hydro",
                .summary = "Two-dimensional compressible flow with CloverLeaf's scheme and decks.",
                .deck = "A CloverLeaf deck (default: clover.in, or else test problem 1)",
                .own_paths = {{hydro::out_flag, "FILE", "Write this in place of clover.out"},
                              {hydro::dump_flag, "DIR",
                               "Write every field as text after every step"}}},
      .default_deck = hydro::default_deck,
      .deck_extension = ".in",
      .read_case = hydro::read_case};
  return run_app(app, argc, argv);
}

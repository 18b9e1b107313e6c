#include "apps/hydro/hydro_case.h"

#include <fmt/format.h>

#include <utility>

#include "apps/hydro/deck/deck.h"
#include "apps/hydro/deck/test_problems.h"
#include "apps/hydro/output/simulation.h"
#include "apps/hydro/solver/findings.h"
#include "apps/hydro/solver/snapshot.h"
#include "apps/hydro/solver/solver.h"
#include "common/io/draft.h"
#include "common/run/app.h"
#include "modules/hydro_fields_module.h"
#include "modules/hydro_fused_module.h"
#include "modules/hydro_fused_warps_module.h"
#include "modules/hydro_staged_module.h"

namespace tercet::hydro {
namespace {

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
      findings_.push_back(
          warning("other-problem",
                  fmt::format("--set changed the problem, so test_problem {} is not checked",
                              std::exchange(config_.controls.test_problem, 0))));
    }
  }

  void use_single_precision() override { precision_ = Precision::in_single; }

  [[nodiscard]] Facts facts() const override {
    const Problem& problem = config_.problem;
    const bool fused = config_.controls.kernels == Kernels::fused;
    const bool wide = problem.x_cells >= problem.y_cells;
    const Controls& controls = config_.controls;
    std::vector<Finding> findings = findings_;
    std::ranges::move(findings_of(config_, precision_), std::back_inserter(findings));
    std::map<Backend, std::string> devices;
    if (controls.cuda_device >= 0) devices[Backend::cuda] = std::to_string(controls.cuda_device);
    if (controls.opencl_device >= 0)
      devices[Backend::opencl] = std::to_string(controls.opencl_device);
    return {.description = fmt::format("{} x {} cells with {} kernels", problem.x_cells,
                                       problem.y_cells, fused ? "fused" : "staged"),
            .work = Index{problem.x_cells} * problem.y_cells,
            .work_unit = "cell",
            .size_origin = config_.origin(wide ? "x_cells" : "y_cells"),
            .result_names = {result_names.begin(), result_names.end()},
            .findings = findings,
            .modules = modules(),
            .wants_profile = config_.controls.profiler_on,
            .checkpoint_every = controls.checkpoint_frequency > 0
                                    ? std::optional<Index>(controls.checkpoint_frequency)
                                    : std::nullopt,
            .devices = devices,
            .ensemble = problem.ensemble};
  }

  [[nodiscard]] double memory_bytes(int rank, int ranks) const override {
    return flow_bytes(config_.problem, method(), rank, ranks);
  }

  // The mesh of a field file has seven values for each cell: a point's three coordinates, and the
  // cell's four corners. The fields have seven too.
  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    const Block block(config_.problem, rank, ranks);
    const Block held(config_.problem, rank, ranks, frame_for(config_.problem, precision_));
    const auto bytes = [](Box box) { return sizeof(double) * static_cast<double>(area(box)); };
    const double array = bytes(block.vertices());
    return {.field_mesh = 7 * array,
            .fields = 7 * array,
            .field_buffer = 3 * array,
            .checkpoint_buffer = 2 * bytes(band_of(block.vertices(), block.cells().j0)),
            .restart_buffer = array,
            .own_output = config_.controls.visit_frequency > 0 ? array : 0,
            .largest_array = held.frame().value_bytes() * static_cast<double>(held.array_size())};
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return outputs_of(config_.controls, options);
  }

  [[nodiscard]] Physics physics() const override { return physics_of(config_); }

  // Making a Solver launches a trial step (see warm_up), which throws if the device cannot run it.
  // Two rows of gas at rest need as much scratch as the real mesh, since their strips are as wide.
  void try_device(const RunContext& run, Device& device) const override {
    if (device.is_synchronous()) return;
    const bool is_turned = frame_for(config_.problem, precision_).is_turned;
    const Problem trial{
        .states = {{1, {.density = 1, .energy = 1}}},
        .x_cells = std::min(is_turned ? config_.problem.y_cells : config_.problem.x_cells, 1024),
        .y_cells = 2};
    const Solver solver(trial, method(), device, run.world);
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
    return start_simulation(config_, method(), run, device);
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
  [[nodiscard]] Method method() const { return {config_.controls.kernels, precision_}; }

  [[nodiscard]] std::vector<const KernelModule*> modules() const {
    const auto of = [&](ModuleGetter in_double, ModuleGetter in_single) {
      return &(precision_ == Precision::in_single ? in_single : in_double)();
    };
    const KernelModule* fields = of(hydro_fields_module, hydro_fields_single_module);
    if (config_.controls.kernels == Kernels::staged)
      return {fields, of(hydro_staged_module, hydro_staged_single_module)};
    return {fields, of(hydro_fused_module, hydro_fused_single_module),
            of(hydro_fused_warps_module, hydro_fused_warps_single_module)};
  }

  Config config_;
  bool is_built_in_;
  Precision precision_ = Precision::in_double;
  std::vector<Finding> findings_;
};

}  // namespace

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  return std::make_unique<HydroCase>(deck, overrides);
}

}  // namespace tercet::hydro

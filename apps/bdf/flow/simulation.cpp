#include "apps/bdf/flow/simulation.h"

#include <fmt/format.h>

#include "apps/bdf/deck/deck.h"
#include "apps/bdf/flow/arrays.h"
#include "apps/bdf/flow/diagnostics.h"
#include "apps/bdf/flow/step_size.h"
#include "apps/bdf/mesh_case.h"
#include "common/io/csv.h"
#include "modules/bdf_diagonalisation_module.h"
#include "modules/bdf_update_double_module.h"

namespace tercet::bdf {
namespace {

std::vector<std::string> history_columns() {
  std::vector<std::string> columns = average_names();
  columns.insert(columns.begin(), {"step", "time"});
  columns.insert(columns.end(),
                 {"dt", "cfl", "pressure_iterations", "velocity_iterations", "scalar_iterations"});
  return columns;
}

class FlowSimulation final : public Simulation {
 public:
  FlowSimulation(const FlowConfig& config, const RunContext& run, Discretisation& shared)
      : config_(config),
        console_(run.console),
        solver_(config.flow, shared),
        history_(run.world, run.options.output_dir / "history.csv", history_columns(),
                 first_step(run)) {}

  [[nodiscard]] Position position() const override {
    const Clock& clock = solver_.clock();
    return {clock.step, clock.time, fraction_done(config_.flow.time, clock),
            clock.earlier_steps[0]};
  }

  [[nodiscard]] bool finished() const override {
    return is_finished(config_.flow.time, solver_.clock());
  }

  void step() override {
    try {
      solver_.step();
    } catch (const SharedError&) {
      pass_on_warnings();
      throw;
    }
    pass_on_warnings();
  }

  void write_output() override {
    const Clock& clock = solver_.clock();
    const Index every = config_.history_every;
    if (clock.step != 0 && !finished() && (every == 0 || clock.step % every != 0)) return;

    std::vector<double> row = averages(solver_);
    row.insert(row.begin(), {static_cast<double>(clock.step), clock.time});
    std::ranges::copy(solver_.state().last_step.numbers(), std::back_inserter(row));
    history_.write(row);
  }

  void conclude(Report& report) override {
    report.results = results(config_.flow, solver_);
    report.checksum = checksum(solver_);
  }

  void save(ArrayWriter& checkpoint) override { save_state(checkpoint, solver_); }
  [[nodiscard]] FieldMesh field_mesh() override {
    return field_mesh_of(solver_.operators().space());
  }
  [[nodiscard]] std::vector<FieldSource> fields() override { return field_sources(solver_); }

 private:
  void pass_on_warnings() {
    for (const std::string& warning : solver_.take_warnings()) console_.warn(warning);
  }

  // Loads any checkpoint, which must come before the history is touched.
  Index first_step(const RunContext& run) {
    if (run.restart != nullptr) load_state(*run.restart, solver_);
    return solver_.clock().step;
  }

  const FlowConfig& config_;
  Console& console_;
  Solver solver_;
  CsvFile history_;
};

// OpenCL and CUDA finish building a kernel at its first launch. A step that is thrown away keeps
// that out of the timed ones.
void rehearse(const Flow& flow, Discretisation& shared) {
  try {
    Solver(flow, shared).step();
  } catch (const SharedError&) {
    return;  // the run itself reports any failure that it meets
  }
}

class FlowCase final : public MeshCase {
 public:
  using Shared = std::shared_ptr<std::unique_ptr<Discretisation>>;

  explicit FlowCase(FlowConfig config, Shared shared = std::make_shared<Shared::element_type>())
      : MeshCase(std::move(config)), shared_(std::move(shared)) {}

  [[nodiscard]] Facts facts() const override {
    Facts facts = facts_with(result_names(config().flow));
    facts.modules.insert(facts.modules.end(),
                         {&in_double::bdf_update_double_module(), &bdf_diagonalisation_module()});
    facts.has_state = true;
    facts.ensemble = config().flow.ensemble;
    return facts;
  }

  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    const Flow& flow = config().flow;
    const double field = field_bytes(rank, ranks);
    const double cells_per_point = std::pow(flow.mesh.degree / (flow.mesh.degree + 1.0), 3);
    MemoryExtras extras = MeshCase::memory_extras(rank, ranks);
    extras.field_mesh = (3 + 8 * cells_per_point) * field;
    extras.fields = (flow.scalar ? 8 : 7) * field;
    extras.field_buffer = 5 * field;
    extras.checkpoint_buffer = 2 * field;
    extras.largest_array = std::max(extras.largest_array, flow.pressure.projection * field);
    return extras;
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return {{options.output_dir / "history.csv"}};
  }

  [[nodiscard]] Physics physics() const override { return physics_of(config().flow); }

  // A run watches its walls as it goes.
  void prepare(const RunContext& run) override {
    MeshCase::prepare(run);
    if (!run.options.check) return;
    const FluxBalance balance = foresee_balance(config().flow, run.world);
    if (balance.is_upset()) run.console.warn(imbalance_warning(balance));
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    TomlDeck deck = open_deck(other);
    return read_mode(deck) == Mode::flow && read_flow(deck, other.name).flow == config().flow;
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    if (!*shared_) {
      *shared_ = std::make_unique<Discretisation>(device, run.world, config().flow.mesh);
      if (device.info().backend != Backend::cpu) rehearse(config().flow, **shared_);
    }
    return std::make_unique<FlowSimulation>(config(), run, **shared_);
  }

  [[nodiscard]] std::unique_ptr<Case> sample(
      const std::optional<DeckText>& given, const std::vector<Override>& overrides) const override {
    const DeckText text = text_or_empty(given);
    TomlDeck deck = open_deck(text, overrides);
    if (read_mode(deck) != Mode::flow) return nullptr;
    FlowConfig other = read_flow(deck, text.name);
    deck.require_all_taken();
    if (other.flow.mesh != config().flow.mesh) return nullptr;
    auto sample = std::make_unique<FlowCase>(std::move(other), shared_);
    sample->share_mesh_check(*this);
    return sample;
  }

 private:
  [[nodiscard]] bool convects() const override { return true; }

  [[nodiscard]] double bytes_per_point() const override {
    return Solver::bytes_per_point(config().flow);
  }

  Shared shared_;
};

}  // namespace

std::unique_ptr<Case> read_flow_case(TomlDeck& deck, const std::string& name) {
  return std::make_unique<FlowCase>(read_flow(deck, name));
}

}  // namespace tercet::bdf

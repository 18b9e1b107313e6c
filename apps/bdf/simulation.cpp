#include "apps/bdf/simulation.h"

#include <fmt/core.h>

#include "apps/bdf/deck.h"
#include "apps/bdf/diagnostics.h"
#include "apps/bdf/mesh_case.h"
#include "apps/bdf/step_size.h"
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
  FlowSimulation(const FlowConfig& config, const RunContext& run, Device& device)
      : config_(config),
        solver_(config.flow, device, run.world),
        history_(run.world, run.options.output_dir / "history.csv", history_columns()) {}

  [[nodiscard]] Position position() const override {
    const Clock& clock = solver_.clock();
    return {clock.step, clock.time, fraction_done(config_.flow.time, clock)};
  }

  [[nodiscard]] bool finished() const override {
    return is_finished(config_.flow.time, solver_.clock());
  }

  void step() override { solver_.step(); }

  void write_output() override {
    const Clock& clock = solver_.clock();
    const Index every = config_.history_every;
    if (clock.step != 0 && !finished() && (every == 0 || clock.step % every != 0)) return;
    const StepRecord& last = solver_.last_step();
    std::vector<double> row = averages(solver_);
    row.insert(row.begin(), {static_cast<double>(clock.step), clock.time});
    row.insert(row.end(), {last.dt, last.cfl});
    for (const int iterations :
         {last.pressure_iterations, last.velocity_iterations, last.scalar_iterations}) {
      row.push_back(iterations);
    }
    history_.write(row);
  }

  void conclude(Report& report) override {
    report.results = results(config_.flow, solver_);
    report.checksum = checksum(solver_);
  }

 private:
  const FlowConfig& config_;
  Solver solver_;
  CsvFile history_;
};

class FlowCase final : public MeshCase {
 public:
  explicit FlowCase(FlowConfig config) : MeshCase(std::move(config)) {}

  [[nodiscard]] Facts facts() const override {
    Facts facts = facts_with(result_names(config().flow));
    facts.modules.insert(facts.modules.end(),
                         {&in_double::bdf_update_double_module(), &bdf_diagonalisation_module()});
    return facts;
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    TomlDeck deck = open_deck(other);
    return read_mode(deck) == Mode::flow && read_flow(deck, other.name).flow == config().flow;
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::make_unique<FlowSimulation>(config(), run, device);
  }

 private:
  [[nodiscard]] double bytes_per_point() const override {
    return Solver::bytes_per_point(config().flow);
  }
};

}  // namespace

std::unique_ptr<Case> read_flow_case(TomlDeck& deck, const std::string& name) {
  return std::make_unique<FlowCase>(read_flow(deck, name));
}

}  // namespace tercet::bdf

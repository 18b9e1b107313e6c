#include "apps/bdf/results/simulation.h"

#include <fmt/format.h>

#include "apps/bdf/results/checkpoint.h"
#include "apps/bdf/results/diagnostics.h"
#include "apps/bdf/results/fields.h"
#include "apps/bdf/results/gauges.h"
#include "apps/bdf/results/profile.h"
#include "common/io/csv.h"

namespace tercet::bdf {
namespace {

template <class T>
std::vector<T> joined(std::initializer_list<std::vector<T>> lists) {
  std::vector<T> all;
  for (const std::vector<T>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<std::string> history_columns(const Flow& flow) {
  return joined<std::string>(
      {std::vector<std::string>{"step", "time"},
       average_names(),
       {"dt", "cfl", "pressure_iterations", "velocity_iterations", "scalar_iterations"},
       Gauges::names(flow)});
}

std::vector<std::string> time_averaged_names(const Flow& flow) {
  return joined({average_names(), Gauges::names(flow)});
}

class FlowSimulation final : public Simulation {
 public:
  FlowSimulation(const FlowConfig& config, const RunContext& run, Discretisation& shared)
      : config_(config),
        flow_(config.flow),
        mesh_(shared.mesh.source),
        console_(run.console),
        folder_(run.options.output_dir),
        solver_(flow_, shared, run.console),
        gauges_(flow_, shared.mesh, solver_),
        history_(run.world, folder_ / history_name, history_columns(flow_), first_step(run)) {}

  [[nodiscard]] Position position() const override {
    const Clock& clock = solver_.clock();
    const double dt = clock.step > 0 ? solver_.last_step().dt : 0;
    return {clock.step, clock.time, fraction_done(flow_.time, clock), dt};
  }

  [[nodiscard]] bool finished() const override { return is_finished(flow_.time, solver_.clock()); }

  void step() override {
    solver_.step();
    if (time_averages_) time_averages_->add_last_step();
  }

  void write_output() override {
    const Clock& clock = solver_.clock();
    if (!is_history_step(clock.step, config_.history_every, finished())) return;
    const auto last_step = solver_.state().last_step.numbers();
    history_.write(joined<double>({{static_cast<double>(clock.step), clock.time},
                                   averages(solver_),
                                   {last_step.begin(), last_step.end()},
                                   gauges_.read()}));
  }

  void conclude(Report& report) override {
    solver_.conclude();
    const auto [iterations, steps] = solver_.state().iteration_tally;
    const auto values =
        joined<double>({averages(solver_),
                        errors(flow_, solver_),
                        {solver_.operators().geometry().volume, iterations / std::max(steps, 1.0)},
                        gauges_.read(),
                        has_averages() ? time_averages_->results() : std::vector<double>()});
    const std::vector<std::string> names = result_names(flow_);
    for (std::size_t k = 0; k < values.size(); ++k) report.results.push_back({names[k], values[k]});
    report.checksum = checksum(solver_);
    if (!flow_.averaging) return;
    if (!has_averages()) {
      return console_.note(
          warning("no-averages", "the run ends before average.from, so it reports no averages"));
    }
    if (const std::optional<std::size_t> direction = flow_.averaging->profile_direction)
      write_profile(folder_ / profile_name, flow_.mesh.box, *direction, solver_, *time_averages_);
  }

  void save(ArrayWriter& checkpoint) override {
    save_state(checkpoint, mesh_, solver_);
    if (time_averages_) time_averages_->save(checkpoint);
  }

  [[nodiscard]] FieldMesh field_mesh() override {
    return field_mesh_of(solver_.operators().space());
  }

  [[nodiscard]] std::vector<FieldSource> fields() override {
    return joined({field_sources(solver_),
                   has_averages() ? time_averages_->fields() : std::vector<FieldSource>()});
  }

 private:
  [[nodiscard]] bool has_averages() const { return time_averages_ && !time_averages_->is_empty(); }

  // Loads any checkpoint, which must come before the history is touched.
  Index first_step(const RunContext& run) {
    if (run.restart != nullptr) load_state(*run.restart, mesh_, solver_);
    if (flow_.averaging) {
      time_averages_ = std::make_unique<TimeAverages>(
          *flow_.averaging, solver_, time_averaged_names(flow_),
          [this] { return joined({averages(solver_), gauges_.read()}); });
    }
    if (run.restart != nullptr && !(time_averages_ && time_averages_->load(*run.restart)))
      tell_lost_averages(*run.restart);
    return solver_.clock().step;
  }

  void tell_lost_averages(const ArrayReader& checkpoint) {
    const Clock& clock = solver_.clock();
    if (flow_.averaging && flow_.averaging->from < clock.time - clock.earlier_steps[0] / 2) {
      console_.note(
          wrong("partial-average",
                fmt::format("the checkpoint has no averages from time {} of this deck's faces and "
                            "probes, so they would start at {}",
                            flow_.averaging->from, clock.time)));
    } else if (checkpoint.has("average")) {
      console_.note(wrong_if(
          !flow_.averaging, "dropped-average",
          flow_.averaging ? "average.from has moved, so the checkpoint's averages are dropped"
                          : "the checkpoint has averages, and this deck has no average.from"));
    }
  }

  const FlowConfig& config_;
  const Flow& flow_;
  const MeshSource& mesh_;
  Console& console_;
  std::filesystem::path folder_;
  Solver solver_;
  Gauges gauges_;
  std::unique_ptr<TimeAverages> time_averages_;
  CsvFile history_;
};

}  // namespace

std::vector<std::string> result_names(const Flow& flow) {
  return joined<std::string>({average_names(), error_names(flow),
                              std::vector<std::string>{"volume", "pressure_iterations"},
                              Gauges::names(flow),
                              flow.averaging ? TimeAverages::names(time_averaged_names(flow))
                                             : std::vector<std::string>()});
}

std::unique_ptr<Simulation> start_flow(const FlowConfig& config, const RunContext& run,
                                       Discretisation& shared) {
  return std::make_unique<FlowSimulation>(config, run, shared);
}

}  // namespace tercet::bdf

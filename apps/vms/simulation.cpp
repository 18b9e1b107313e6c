#include "apps/vms/simulation.h"

#include <fmt/format.h>

#include <utility>

#include "apps/vms/arrays.h"
#include "apps/vms/exact_errors.h"
#include "apps/vms/probe.h"
#include "apps/vms/sorted_rows.h"
#include "common/base/text.h"
#include "common/io/csv.h"
#include "common/reduce/checksum.h"

namespace tercet::vms {
namespace {

bool has_walls(const Problem& problem) {
  return std::ranges::count(problem.faces, FaceType::wall, &Face::type) > 0;
}

std::string file_name(const ProbeLine& line) { return fmt::format("probe_{}.csv", line.name); }

// The tables that are written at the end.
std::vector<Output> final_tables(const Config& config, const std::filesystem::path& folder) {
  std::vector<Output> tables{{folder / "wall_shear.csv", "", has_walls(config.problem)}};
  for (const ProbeLine& line : config.probes) tables.push_back({folder / file_name(line)});
  return tables;
}

class VmsSimulation final : public Simulation {
 public:
  VmsSimulation(std::shared_ptr<Solver> shared, int lane, const RunContext& run, Device& device)
      : shared_(std::move(shared)),
        solver_(*shared_),
        lane_(lane),
        step_(solver_.step_number()),
        config_(solver_.sample(lane).config),
        part_(solver_.sample(lane).domain->part),
        run_(run),
        diagnostics_(config_.problem, *solver_.sample(lane).domain, solver_.stepper(), lane, device,
                     run.world),
        history_(run.world, run.options.output_dir / "history.csv", history_columns(), step_) {
    run.world.together([&] {  // lest a run that fails leave an earlier one's beside its history
      for (const Output& table : final_tables(config_, run.options.output_dir)) {
        if (table.is_written && run.world.is_root()) remove_file(table.path);
      }
    });
    const Schedule& schedule = solver_.schedule();
    const Scales& scales = solver_.sample(lane).scales;
    run.console.say(fmt::format("sound speed {:.4g}, reference speed {:.4g}, ramp {:.4g}; {} of {}",
                                scales.sound_speed, scales.speed, scales.ramp,
                                count_of(schedule.last_step, "step"), schedule.dt));
    const double cfl =
        schedule.dt * cfl_rate(config_, scales, solver_.stepper().eigenvalue_bound());
    if (config_.problem.time.dt && !config_.has_shared_dt && cfl > 1 + 1e-12) {
      run.console.warn(
          fmt::format("time.dt is a CFL number of {:.3g}, and may be unstable above {:.3g}", cfl,
                      schedule.dt / cfl));
    }
  }

  [[nodiscard]] Position position() const override {
    const Index step = solver_.step_number();
    return {step, solver_.time(),
            static_cast<double>(step) /
                static_cast<double>(std::max<Index>(solver_.schedule().last_step, 1)),
            solver_.schedule().dt};
  }

  [[nodiscard]] bool finished() const override {
    return solver_.step_number() >= solver_.schedule().last_step;
  }

  void step() override { take_step(false); }
  void step_and_run_ahead() override { take_step(true); }

  [[nodiscard]] bool is_next_step_silent() const override {
    return !has_history_row(solver_.step_number() + 1);
  }

  void save(ArrayWriter& checkpoint) override { solver_.save(checkpoint); }
  [[nodiscard]] FieldMesh field_mesh() override { return field_mesh_of(part_); }
  [[nodiscard]] std::vector<FieldSource> fields() override {
    return field_sources(part_, diagnostics_);
  }

  void write_output() override {
    const Index step = solver_.step_number();
    if (!has_history_row(step)) return;
    std::vector<double> row = diagnostics_.face_results();
    row.insert(row.begin(), {static_cast<double>(step), solver_.time()});
    history_.write(row);
  }

  void conclude(Report& report) override {
    write_wall_shear();
    write_probes();
    std::vector<double> values = diagnostics_.face_results();
    values.insert(values.begin(), {diagnostics_.volume(), diagnostics_.kinetic_energy()});
    const std::vector<double> errors =
        exact_errors(config_.problem.exact, solver_.time(), part_, diagnostics_, run_.world);
    values.insert(values.end(), errors.begin(), errors.end());
    const std::vector<std::string> names = result_names(config_.problem);
    for (std::size_t k = 0; k < names.size(); ++k) report.results.push_back({names[k], values[k]});

    Checksum checksum;
    const std::vector<double> state = solver_.stepper().state(lane_);
    for (std::size_t k = 0; k < state.size(); ++k) {
      const std::size_t node = k / STATE_SIZE;
      if (part_.owned[node])
        checksum.add(static_cast<int>(k % STATE_SIZE), part_.node_numbers[node], state[k]);
    }
    report.checksum = checksum.over_all_ranks(run_.world);
  }

 private:
  // The first sample of a batch to get here steps them all.
  void take_step(bool run_ahead) {
    if (solver_.step_number() == step_++) solver_.step(run_ahead);
    if (const std::optional<double> speed = solver_.check_speed(lane_)) {
      run_.console.warn(fmt::format(
          "at step {} the speed reached {:.3g}, over half the sound speed: raise fluid.sound_speed "
          "and fluid.reference_speed",
          step_, *speed));
    }
  }

  [[nodiscard]] bool has_history_row(Index step) const {
    const Index every = config_.history_every;
    return step == 0 || step >= solver_.schedule().last_step || (every > 0 && step % every == 0);
  }

  [[nodiscard]] std::vector<std::string> history_columns() const {
    std::vector<std::string> columns = face_result_names(config_.problem);
    columns.insert(columns.begin(), {"step", "time"});
    return columns;
  }

  void write_wall_shear() {
    if (!has_walls(config_.problem)) return;
    const std::array<std::string, 9> columns{"node",    "x",       "y",       "z",    "area",
                                             "shear_x", "shear_y", "shear_z", "shear"};
    std::vector<double> mine;
    for (const auto& [node, at] : diagnostics_.wall_shear()) {
      const Point x = part_.positions[static_cast<std::size_t>(node)];
      const auto number = static_cast<double>(part_.node_numbers[static_cast<std::size_t>(node)]);
      mine.insert(mine.end(), {number, x[0], x[1], x[2], at.wall.area, at.shear[0], at.shear[1],
                               at.shear[2], norm(at.shear)});
    }
    CsvFile(run_.world, run_.options.output_dir / "wall_shear.csv", columns)
        .write_in_rank_order(sorted_over_ranks(mine, columns.size(), run_.world));
  }

  void write_probes() {
    if (config_.probes.empty()) return;
    const std::vector<double> fields = diagnostics_.fields();
    for (const ProbeLine& line : config_.probes) {
      const std::vector<double> rows = probe_rows(line, part_, fields, run_.world);
      const std::string name = file_name(line);
      CsvFile(run_.world, run_.options.output_dir / name, probe_columns).write(rows);
      const auto outside =
          std::ranges::count_if(rows, [](double value) { return std::isnan(value); }) / STATE_SIZE;
      if (outside > 0)
        run_.console.warn(
            fmt::format("{}: no values for {} outside the mesh", name, count_of(outside, "point")));
    }
  }

  std::shared_ptr<Solver> shared_;
  Solver& solver_;
  int lane_;
  Index step_;
  const Config& config_;
  const TetPart& part_;
  const RunContext& run_;
  Diagnostics diagnostics_;
  CsvFile history_;
};

}  // namespace

std::vector<Output> outputs_of(const Config& config, const std::filesystem::path& folder) {
  std::vector<Output> outputs = final_tables(config, folder);
  outputs.push_back({folder / "history.csv"});
  outputs.push_back({folder, "probe_*.csv", false});
  return outputs;
}

std::vector<std::string> result_names(const Problem& problem) {
  std::vector<std::string> names = face_result_names(problem);
  names.insert(names.begin(), {"volume", "kinetic_energy"});
  if (problem.exact.velocity) names.emplace_back("velocity_error");
  if (problem.exact.pressure) names.emplace_back("pressure_error");
  return names;
}

std::vector<std::unique_ptr<Simulation>> start_simulations(std::vector<Sample> samples,
                                                           std::span<const RunContext* const> runs,
                                                           Device& device) {
  const auto solver = std::make_shared<Solver>(std::move(samples), device, runs.front()->world,
                                               runs.front()->restart);
  std::vector<std::unique_ptr<Simulation>> simulations;
  for (int lane = 0; const RunContext* run : runs)
    simulations.push_back(std::make_unique<VmsSimulation>(solver, lane++, *run, device));
  return simulations;
}

}  // namespace tercet::vms

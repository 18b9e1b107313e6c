#include "apps/vms/output/simulation.h"

#include <fmt/format.h>

#include <utility>

#include "apps/vms/output/fields.h"
#include "apps/vms/output/probe.h"
#include "apps/vms/output/results.h"
#include "apps/vms/output/sorted_rows.h"
#include "apps/vms/output/wall_values.h"
#include "apps/vms/setup/float_limits.h"
#include "apps/vms/solver/step_cost.h"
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
  VmsSimulation(std::shared_ptr<Solver> shared, int member, const RunContext& run, Device& device)
      : shared_(std::move(shared)),
        solver_(*shared_),
        member_(member),
        config_(solver_.sample(member).config),
        part_(solver_.sample(member).domain->part),
        run_(run),
        diagnostics_(solver_, member, device, run.world),
        steadiness_(solver_, member, diagnostics_),
        sound_speed_(solver_.sample(member).scales.sound_speed),
        history_(run.world, run.options.output_dir / "history.csv", history_columns(),
                 solver_.step_number(), estimate_suffix) {
    run.world.together([&] {  // lest a run that fails leave an earlier one's beside its history
      for (const Output& table : final_tables(config_, run.options.output_dir)) {
        if (table.is_written && run.world.is_root()) remove_file(table.path);
      }
    });
    announce_steps(solver_.sample(member), solver_.timeline(), solver_.stepper().masses, run);
    if (run.restart != nullptr) steadiness_.load(*run.restart);
    if (solver_.has_changed_method()) {
      run.console.note(warning(
          "changed-method",
          "the checkpoint is of an earlier release, which treated faces and gravity in another "
          "way: the pressures may jolt until sound has crossed the mesh a few times"));
    }
  }

  [[nodiscard]] Position position() const override {
    const Index step = solver_.step_number();
    return {step, solver_.time(),
            static_cast<double>(step) /
                static_cast<double>(std::max<Index>(solver_.timeline().last_step, 1)),
            solver_.timeline().dt};
  }

  [[nodiscard]] bool finished() const override {
    return solver_.finished() || steadiness_.is_steady();
  }

  void step() override { take_step(false); }
  void step_and_run_ahead() override { take_step(true); }

  [[nodiscard]] bool is_next_step_silent() const override {
    const Index next = solver_.step_number() + 1;
    return !has_history_row(next) && !is_frame_due(next) && !steadiness_.is_due(next);
  }

  [[nodiscard]] bool is_frame_due(Index step) const override {
    return config_.frame_interval > 0 &&
           solver_.timeline().is_at_multiple(step, config_.frame_interval);
  }

  void save(ArrayWriter& checkpoint) override {
    solver_.save(checkpoint);
    steadiness_.save(checkpoint);
  }
  [[nodiscard]] FieldMesh field_mesh() override { return field_mesh_of(part_); }
  [[nodiscard]] std::vector<FieldSource> fields() override {
    return field_sources(solver_, member_, diagnostics_);
  }

  void write_output() override {
    const Index step = solver_.step_number();
    if (!has_history_row(step)) return;
    std::vector<double> row = diagnostics_.face_results();
    row.insert(row.begin(), {static_cast<double>(step), solver_.time()});
    history_.write(row);
    if (const Cycles* cycles = solver_.cycles(member_);
        solver_.ends_cycle(step) && cycles->count() > 1)
      run_.console.say(
          fmt::format("cycle {} changed by {:.2g}", cycles->count(), cycles->change()));
  }

  void conclude(Report& report) override {
    write_wall_shear();
    write_probes();
    report.results = results_of(solver_, member_, diagnostics_, steadiness_, run_);

    const std::vector<double> state = solver_.stepper().state(member_);
    check_float_pressures(config_, part_, solver_.sample(member_).scales, state, run_.world,
                          run_.console);
    Checksum checksum;
    for (std::size_t k = 0; k < state.size(); ++k) {
      const std::size_t node = k / STATE_SIZE;
      if (part_.owned[node])
        checksum.add(static_cast<int>(k % STATE_SIZE), part_.node_numbers[node], state[k]);
    }
    report.checksum = checksum.over_all_ranks(run_.world);
  }

  // After each step. Throws SharedError if the sample has failed.
  void check_step() {
    if (const std::optional<double> speed = solver_.check_speed(member_)) {
      run_.console.note(
          wrong("near-sound-speed", fmt::format("at step {} the speed reached {:.3g}, over half "
                                                "the sound speed: raise fluid.sound_speed "
                                                "and fluid.reference_speed",
                                                solver_.step_number(), *speed)));
    }
    steadiness_.observe();
    if (const double now = solver_.sample(member_).scales.sound_speed;
        std::exchange(sound_speed_, now) != now) {
      run_.console.note(
          warning("raised-sound", fmt::format("inflow and outflow differed by over 3% in cycle {}, "
                                              "so the sound speed rises to {:.4g}",
                                              solver_.cycles(member_)->count(), now)));
    }
  }

 private:
  void take_step(bool run_ahead) {
    solver_.step(run_ahead);
    check_step();
  }

  [[nodiscard]] bool has_history_row(Index step) const {
    constexpr double usual_steps = 10, rows_per_cycle = 500;
    const double cycle_steps =
        config_.problem.time.cycles ? config_.problem.period / solver_.timeline().dt : 0;
    const Index every = config_.history_every.value_or(
        static_cast<Index>(std::clamp(cycle_steps / rows_per_cycle, usual_steps, 1e12)));
    return is_history_step(step, every,
                           solver_.ends_cycle(step) || step >= solver_.timeline().last_step ||
                               steadiness_.is_steady());
  }

  [[nodiscard]] std::vector<std::string> history_columns() const {
    std::vector<std::string> columns = face_result_names(config_.problem);
    for (const std::size_t wall : config_.coarse_walls)
      *std::ranges::find(columns, fmt::format("faces.{}.wall_shear",
                                              config_.problem.faces[wall].name)) += estimate_suffix;
    columns.insert(columns.begin(), {"step", "time"});
    return columns;
  }

  void write_wall_shear() {
    if (!has_walls(config_.problem)) return;
    const std::vector<SurfaceNode>& nodes = solver_.walls(member_).nodes();
    std::vector<std::string> columns{"node", "x", "y", "z", "area"};
    std::vector<std::vector<double>> parts;
    for (const WallValue& value : wall_values(config_)) {
      for (const char* axis : {"_x", "_y", "_z"}) {
        if (value.kind == WallValue::Kind::shear) columns.push_back(value.name + axis);
      }
      columns.push_back(value.name);
      parts.push_back(value.values(solver_, member_));
    }
    std::vector<double> mine;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const auto node = static_cast<std::size_t>(nodes[k].node);
      const Point x = part_.positions[node];
      mine.insert(mine.end(),
                  {static_cast<double>(part_.node_numbers[node]), x[0], x[1], x[2], nodes[k].area});
      for (const std::span<const double> part : parts) {
        const std::size_t width = part.size() / nodes.size();
        std::ranges::copy(part.subspan(k * width, width), std::back_inserter(mine));
      }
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
        run_.console.note(
            warning("probe-outside", fmt::format("{}: no values for {} outside the mesh", name,
                                                 count_of(outside, "point"))));
    }
  }

  std::shared_ptr<Solver> shared_;
  Solver& solver_;
  int member_;
  const Config& config_;
  const TetPart& part_;
  const RunContext& run_;
  Diagnostics diagnostics_;
  Steadiness steadiness_;
  double sound_speed_;  // as last told
  CsvFile history_;
};

// All members are on one solver.
class VmsBatch final : public Batch {
 public:
  VmsBatch(std::vector<Sample> samples, std::span<const RunContext* const> runs, Device& device)
      : solver_(std::make_shared<Solver>(std::move(samples), device, runs.front()->world)) {
    for (const RunContext* run : runs) {
      members.push_back({std::make_unique<VmsSimulation>(solver_, static_cast<int>(members.size()),
                                                         *run, device)});
    }
  }

 private:
  void step_members(bool run_ahead) override {
    try {
      solver_->step(run_ahead);
    } catch (const SharedError& error) {
      for_each_member([&](Simulation& /*member*/) { throw error; });
    }
    for_each_member([](Simulation& member) { dynamic_cast<VmsSimulation&>(member).check_step(); });
  }

  std::shared_ptr<Solver> solver_;
};

}  // namespace

std::vector<Output> outputs_of(const Config& config, const std::filesystem::path& folder) {
  std::vector<Output> outputs = final_tables(config, folder);
  outputs.push_back({folder / "history.csv"});
  outputs.push_back({folder, "probe_*.csv", false});
  return outputs;
}

std::unique_ptr<Simulation> start_simulation(Sample sample, const RunContext& run, Device& device) {
  auto solver =
      std::make_shared<Solver>(std::vector{std::move(sample)}, device, run.world, run.restart);
  return std::make_unique<VmsSimulation>(std::move(solver), 0, run, device);
}

std::unique_ptr<Batch> start_batch(std::vector<Sample> members,
                                   std::span<const RunContext* const> runs, Device& device) {
  return std::make_unique<VmsBatch>(std::move(members), runs, device);
}

}  // namespace tercet::vms

#include "apps/hydro/output/simulation.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "apps/hydro/deck/test_problems.h"
#include "apps/hydro/output/clover_out.h"
#include "apps/hydro/output/dump.h"
#include "apps/hydro/output/fields.h"
#include "apps/hydro/output/problem_3.h"
#include "apps/hydro/output/visit_output.h"
#include "apps/hydro/solver/findings.h"
#include "apps/hydro/solver/snapshot.h"
#include "common/base/stopwatch.h"
#include "common/base/text.h"

namespace tercet::hydro {
namespace {

std::filesystem::path clover_out_path(const Options& options) {
  const auto given = options.own_paths.find(out_flag);
  return given != options.own_paths.end() ? given->second : options.output_dir / "clover.out";
}

class HydroSimulation final : public Simulation {
 public:
  HydroSimulation(const Config& config, Method method, const RunContext& run, Device& device)
      : config_(config),
        run_(run),
        solver_(config.problem, method, device, run.world, run.restart),
        first_step_(solver_.step_number()),
        totals_(solver_.totals()) {
    warn_of_idlers();
    run.world.together([&] {
      if (!run.world.is_root()) return;
      const std::filesystem::path path = clover_out_path(run.options);
      require_writable(path);
      file_.emplace(path, first_step_ > 0 ? clover_out::length_through_step(path, first_step_) : 0);
    });
    if (config.controls.visit_frequency > 0) {
      visit_.emplace(run.options.output_dir, config.controls, solver_, run.world);
    }
    if (Problem3Checks::apply_to(config)) problem_3_.emplace(run.restart);
    if (run.options.own_paths.contains(dump_flag))
      dump_.emplace(run.options.own_paths.at(dump_flag), solver_, run.world);
    write(clover_out::banner(config, solver_.block(), run.world.size(), run.threads));
  }

  [[nodiscard]] Position position() const override {
    const Problem& problem = config_.problem;
    return {solver_.step_number(), solver_.time(),
            std::max(solver_.step_number() / static_cast<double>(std::max(problem.end_step, 1)),
                     problem.end_time > 0 ? solver_.time() / problem.end_time : 1),
            solver_.last_dt()};
  }

  [[nodiscard]] bool finished() const override { return solver_.finished(); }

  void step() override {
    if (solver_.step_number() == first_step_) wall_clock_ = Stopwatch();
    const Stopwatch stopwatch;
    time_before_step_ = solver_.time();
    try {
      solver_.step();
    } catch (const SharedError& error) {
      write(fmt::format("\n Error: {}\n", error.what()));
      throw;
    }
    if (is_due(config_.controls.summary_frequency) || finished()) totals_ = solver_.totals();
    if (problem_3_) problem_3_->observe(solver_);
    const double previous_seconds = std::exchange(step_seconds_, stopwatch.seconds());
    if (solver_.step_number() == first_step_ + 2)
      first_step_overhead_ = previous_seconds - step_seconds_;
  }

  void write_output() override {
    const int step = solver_.step_number();
    const Block& block = solver_.block();
    if (step > first_step_) {
      write_and_echo(
          clover_out::step_line(step, time_before_step_, solver_.last_dt(), block.grid()));
    }
    if (is_due(config_.controls.summary_frequency)) write_totals();
    if (visit_ && is_due(config_.controls.visit_frequency)) visit_->write();
    if (dump_) dump_->write();
    if (step == first_step_) {
      write(" Starting the calculation\n");
    } else if (!finished()) {
      write_and_echo(clover_out::timing_lines(wall_clock_.seconds(), step_seconds_,
                                              step - first_step_, area(block.mesh())));
    }
  }

  void save(ArrayWriter& checkpoint) override {
    flush();
    solver_.save(checkpoint);
    if (problem_3_) problem_3_->save(checkpoint);
  }

  [[nodiscard]] FieldMesh field_mesh() override { return field_mesh_of(solver_.block()); }

  [[nodiscard]] std::vector<FieldSource> fields() override {
    return field_sources(solver_.block(), solver_.state());
  }

  void conclude(Report& report) override {
    write_totals();
    const int test_problem = config_.controls.test_problem;
    if (const std::optional<double> expected = published_kinetic_energy(test_problem)) {
      report.checks = {{"kinetic_energy", totals_.kinetic_energy, *expected,
                        test_problem_tolerance * *expected,
                        fmt::format("test_problem {}", test_problem)}};
      const std::string verdict = clover_out::verdict_lines(test_problem, report.checks.back());
      write(verdict + "\n");
      run_.console.say(verdict);
    }
    if (problem_3_) {  // in place of the published check, whose line stays as CloverLeaf has it
      const bool has_floats = report.precision == Precision::in_single || report.mixed_precision;
      report.checks = problem_3_->checks(totals_, has_floats);
      run_.console.say(problem_3_->explanation(has_floats));
    }
    if (visit_) visit_->write();
    write_and_echo(clover_out::closing_lines(wall_clock_.seconds(), first_step_overhead_));
    if (!report.kernels.empty()) write(clover_out::profile_table(report));
    flush();

    const std::array values{totals_.volume,
                            totals_.mass,
                            totals_.pressure,
                            totals_.internal_energy,
                            totals_.kinetic_energy,
                            solver_.mass_drift(totals_),
                            solver_.energy_drift(totals_)};
    if (report.checks.empty() && !run_.has_reference) judge_drift();
    if (report.precision == Precision::in_single) {
      if (const auto finding = drowned_flow(config_.problem, solver_, run_.world))
        run_.console.note(*finding);
    }
    if (const double end = config_.problem.end_time; solver_.time() > 1.05 * end) {
      run_.console.note(warning(
          "past-end", fmt::format("the last step is not shortened, so the results are those of "
                                  "time {:.6g}, and not of end_time = {}",
                                  solver_.time(), end)));
    }
    for (std::size_t k = 0; k < values.size(); ++k) {
      report.results.push_back({std::string(result_names[k]), values[k]});
    }
    report.checksum = checksum_of(solver_.block(), solver_.state(), run_.world);
  }

 private:
  [[nodiscard]] bool is_due(int frequency) const {
    const int step = solver_.step_number();
    return step == 0 || (frequency > 0 && step % frequency == 0);
  }

  // The box is closed, so any change of mass or energy is the scheme's error.
  void judge_drift() {
    constexpr double allowed = 0.02;
    for (const auto& [name, drift] : {std::pair{"mass", solver_.mass_drift(totals_)},
                                      {"total energy", solver_.energy_drift(totals_)}}) {
      if (std::abs(drift) <= allowed) continue;
      run_.console.note(wrong(
          "drift", fmt::format("the {} changed by {:+.1f}%, which is more than {}%: {}", name,
                               100 * drift, 100 * allowed,
                               config_.problem.open_walls
                                   ? "open_walls lets gas through the walls"
                                   : "the scheme does not conserve it in so strong a shock")));
    }
  }

  void warn_of_idlers() {
    const int blocks = solver_.block().decomposition().block_count();
    if (blocks < run_.world.size()) {
      run_.console.note(warning(
          "idle-ranks", fmt::format("the mesh is cut into {} for {} ranks, so the others are idle",
                                    count_of(blocks, "block"), run_.world.size())));
    }
  }

  void write(std::string_view text) {
    if (file_) file_->write(text);
  }

  // Under CloverLeaf's name, these lines go to standard error too, as scripts for it expect.
  void write_and_echo(std::string_view text) {
    write(text);
    if (run_.options.program == "clover_leaf") run_.console.log(text);
  }

  void write_totals() {
    write(clover_out::totals_table(solver_.step_number(), solver_.time(), totals_));
    flush();
  }

  void flush() {
    run_.world.together([&] {
      if (file_) file_->flush();
    });
  }

  const Config& config_;
  const RunContext& run_;
  Solver solver_;
  int first_step_;
  Totals totals_;
  std::optional<OutputFile> file_;  // clover.out, on the root rank
  std::optional<VisitOutput> visit_;
  std::optional<Dump> dump_;
  std::optional<Problem3Checks> problem_3_;
  Stopwatch wall_clock_;  // since the first step began
  double time_before_step_ = 0;
  double step_seconds_ = 0;
  double first_step_overhead_ = 0;
};

}  // namespace

std::vector<Output> outputs_of(const Controls& controls, const Options& options) {
  const bool has_frames = controls.visit_frequency > 0;
  std::vector<Output> outputs{{clover_out_path(options)},
                              {options.output_dir / VisitOutput::list_name, "", has_frames},
                              {options.output_dir, VisitOutput::file_pattern, has_frames}};
  if (options.own_paths.contains(dump_flag))
    outputs.push_back({options.own_paths.at(dump_flag), Dump::file_pattern});
  return outputs;
}

std::unique_ptr<Simulation> start_simulation(const Config& config, Method method,
                                             const RunContext& run, Device& device) {
  return std::make_unique<HydroSimulation>(config, method, run, device);
}

}  // namespace tercet::hydro

#include "common/driver/job.h"

#include <fmt/format.h>

#include "common/driver/recorder.h"
#include "common/driver/trace.h"

namespace tercet {
namespace {

class SingleRun final : public Job {
 public:
  SingleRun(const RunContext& run, Case& problem, Provenance& provenance)
      : run_(run), problem_(problem), provenance_(provenance) {}

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    if (!problem_.facts().has_state) return problem_.outputs(options);
    return Recorder::outputs(options, problem_.outputs(options), {});
  }

  void prepare() override {
    problem_.prepare(run_);
    provenance_.physics = problem_.physics();
  }

  void run(Device& device, const Stopwatch& setup, Report& report) override {
    recorder_ = std::make_unique<Recorder>(run_, provenance_, *this, problem_.facts().has_state);
    std::optional<TraceFile> trace;
    if (run_.options.trace) trace.emplace(device, *run_.options.trace);
    const std::unique_ptr<Simulation> simulation = problem_.start(recorder_->context(), device);
    recorder_->begin();
    const Position first = simulation->position();
    if (run_.restart != nullptr)
      run_.console.say(fmt::format("continuing from step {}, time {}", first.step, first.time));
    const auto pause = [&] {
      if (trace) trace->add_state(*simulation);
      recorder_->record(*simulation);
      return true;
    };
    pause();
    Meter meter(run_, device);
    report.setup_seconds = run_.world.max(setup.seconds());

    const Stopwatch clock;
    advance(*simulation, meter,
            {[&](Index step) { return trace || recorder_->is_due(step); }, pause,
             [&](Position now) {
               run_.console.show_progress(now, clock.seconds(), first.fraction_done);
             }});
    report.first_step = first.step;
    report.steps = simulation->position().step;
    report.steps_taken = report.steps - first.step;
    report.time = simulation->position().time;
    meter.add_to(report);
    simulation->conclude(report);
    recorder_->record_end(*simulation, report);
  }

  void finish(bool answer_stands) override { recorder_->finish(answer_stands); }

 private:
  const RunContext& run_;
  Case& problem_;
  Provenance& provenance_;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace

std::unique_ptr<Job> make_single_run(const RunContext& run, Case& problem, Provenance& provenance) {
  return std::make_unique<SingleRun>(run, problem, provenance);
}

bool advance(Stepping& stepping, Meter& meter, const Pauses& pauses) {
  while (!stepping.finished()) {
    const bool runs_ahead =
        stepping.is_next_step_silent() && !pauses.is_due(stepping.position().step + 1);
    meter.measure_step(stepping, runs_ahead);
    if (!runs_ahead && !pauses.pause()) return false;
    pauses.show_progress(stepping.position());
  }
  return true;
}

void refuse_if_wrong(const RunContext& run) {
  run.world.together([&] {
    const std::string codes = failing_codes(run.console.findings());
    if (!codes.empty())
      throw InputError("refused for the findings above; to go on regardless, give --allow " +
                       codes);
  });
}

}  // namespace tercet

// The run of any app, from its command line to its exit status.
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "common/base/files.h"
#include "common/base/stopwatch.h"
#include "common/base/text.h"
#include "common/run/ensemble.h"
#include "common/run/inputs.h"
#include "common/run/recorder.h"
#include "common/run/resources.h"

namespace tercet {
namespace {

std::string device_listing(const DeviceOptions& options) {
  std::string text;
  for (const Backend backend : all_backends) {
    const DeviceList list = list_devices(backend, options);
    for (const DeviceInfo& device : list.devices) {
      text += fmt::format("{:<7}{}: {} ({}, {})\n", backend_name(backend), device.index,
                          device.name, device.is_gpu ? "GPU" : "CPU",
                          format_bytes(static_cast<double>(device.memory_bytes)));
    }
    if (list.devices.empty()) {
      text += fmt::format("{:<7}none: {}\n", backend_name(backend), list.why_empty);
    }
  }
  return text;
}

// A report that cannot be written should be known before the run, and must not replace an input.
void check_report_path(const Options& options, const std::string& deck_name) {
  if (!options.report) return;
  for (const auto& input : {std::filesystem::path(deck_name), options.reference.value_or(""),
                            options.restart.value_or("")}) {
    if (std::error_code absent; std::filesystem::equivalent(*options.report, input, absent)) {
      throw InputError(fmt::format("--json would overwrite the input {}", input.string()));
    }
  }
  require_writable(*options.report);
}

void run_alone(const RunContext& run, Simulation& simulation, Meter& meter, Recorder& recorder,
               Report& report) {
  const Stopwatch whole_run;
  const Position first = simulation.position();
  while (!simulation.finished()) {
    if (simulation.is_next_step_silent() && !recorder.is_due(simulation.position().step + 1)) {
      meter.measure_unfinished([&] { simulation.step_and_run_ahead(); });
    } else {
      meter.measure([&] { simulation.step(); });
      recorder.record(simulation);
    }
    run.console.show_progress(simulation.position(), whole_run.seconds(), first.fraction_done);
  }
  report.first_step = first.step;
  report.steps = simulation.position().step;
  report.steps_taken = report.steps - first.step;
  report.time = simulation.position().time;
  meter.add_to(report);
  simulation.conclude(report);
  recorder.record_end(simulation, report);
}

// On the root rank: verifies the run, and tells the user.
Verdict publish(const RunContext& run, const std::optional<Reference>& reference, Report& report) {
  if (reference) {
    std::vector<Quantity> values = report.results;
    values.push_back({"steps", static_cast<double>(report.steps)});
    values.push_back({"time", report.time});
    for (const Check& check : reference->compare(values)) report.checks.push_back(check);
  }
  if (!report.kernels.empty()) run.console.say(kernel_table(report));
  run.console.say(to_text(report));
  for (const Check& check : report.checks) {
    if (!check.passed()) run.console.fail("verification failed: " + check.describe());
  }
  if (run.options.report) write_file(*run.options.report, to_json(report));
  return verdict_of(report.checks);
}

ExitStatus run_case(const App& app, const RunContext& run, DeviceOptions device_options) {
  const Stopwatch setup;
  const auto& [options, world, console, threads, restart] = run;
  const std::optional<DeckText> deck = read_deck(app, run);
  std::unique_ptr<Device> device;  // outlives all that has memory on it
  std::unique_ptr<Case> problem;
  std::vector<std::vector<Override>> samples;
  std::optional<Reference> reference;
  Report report{.app = app.usage.name,
                .deck = deck ? deck->name : "built-in deck",
                .ranks = world.size(),
                .threads = threads};
  run.world.together([&] {
    problem = app.read_case(deck, run.options.overrides);
    report.device = choose_device(run.options.backend, run.options.device, device_options);
    EnsembleRequest request = problem->facts().ensemble;
    for (const Override& fixed : run.options.overrides) request.fix(fixed.key);
    request.merge(run.options.ensemble);
    samples = draw_samples(request);
    if (!run.world.is_root()) return;
    std::optional<std::filesystem::path> path = run.options.reference;
    if (!path && request == problem->facts().ensemble) path = shipped_reference(app, *problem);
    if (path) reference.emplace(*path, problem->facts().result_names);
  });
  const Case::Facts facts = problem->facts();
  std::optional<Ensemble> ensemble;
  if (!samples.empty()) ensemble.emplace(run, deck, *problem, samples);
  const bool is_batched = ensemble && ensemble->width() > 1;
  const double memory = require_memory(run, report.device, *problem, is_batched);
  for (const std::string& warning : facts.warnings) console.warn(warning);
  if (report.device.backend == Backend::cpu && !options.team_sizes.empty()) {
    console.warn("--team-size has no effect on the cpu backend");
  }
  if (!report.device.is_gpu) check_cores(run);
  report.route = choose_route(run, report.device);

  console.say(fmt::format("{}: {}", program_version(app.usage.name), report.deck));
  console.say(fmt::format("{}, in {} of memory", facts.description, format_bytes(memory)));
  console.say(fmt::format("{} backend on {}: {}, {} each", backend_name(report.device.backend),
                          report.device.name, count_of(world.size(), "rank"),
                          count_of(threads, "thread")));
  if (report.device.is_gpu && world.size() > 1) {
    console.say(report.route == Route::staged ? "halos pass through host memory"
                                              : "halos go straight from the GPU to MPI");
  }
  if (ensemble)
    console.say(fmt::format("{}, {} at a time", count_of(std::ssize(samples), "sample"),
                            ensemble->width()));
  ensemble ? ensemble->prepare() : problem->prepare(run);
  if (options.check) {
    console.say("the deck is valid");
    if (restart != nullptr)
      console.say("the checkpoint is whole; only a run compares its mesh with the deck's");
    return ExitStatus::done;
  }

  world.together([&] {
    if (run.world.is_root()) check_report_path(run.options, report.deck);
  });
  Recorder recorder(run, report.app, deck ? deck->text : "", facts.has_state, ensemble.has_value());
  std::vector<const KernelModule*> modules = facts.modules;
  if (is_batched)
    modules.insert(modules.end(), facts.batch_modules.begin(), facts.batch_modules.end());
  const bool profile = options.profile || facts.wants_profile;
  device_options.may_time_launches = profile;
  device = ready_device(run, report.device, device_options, modules);
  device->set_route(report.route);
  report.work = facts.work;
  report.work_unit = facts.work_unit;
  report.flops = facts.flops;
  if (ensemble) {
    report.setup_seconds = world.max(setup.seconds());
    Meter meter(world, *device, profile);
    ensemble->run(*device, meter, recorder, report);
    meter.add_to(report);
  } else {
    const std::unique_ptr<Simulation> simulation = problem->start(run, *device);
    const Position first = simulation->position();
    if (restart != nullptr)
      console.say(fmt::format("continuing from step {}, time {}", first.step, first.time));
    recorder.record(*simulation);
    Meter meter(world, *device, profile);
    report.setup_seconds = world.max(setup.seconds());
    run_alone(run, *simulation, meter, recorder, report);
  }

  bool failed = false;
  world.together([&] {
    if (run.world.is_root()) failed = publish(run, reference, report) == Verdict::failed;
  });
  return world.max(failed ? 1 : 0) > 0 ? ExitStatus::verification_failed : ExitStatus::done;
}

ExitStatus run_command(const App& app, const Communicator& world, int argc,
                       const char* const* argv) {
  Options options;
  world.together([&] { options = parse_options(app.usage, argc, argv); });
  const DeviceOptions device_options{choose_threads(world), world.node_rank(), options.team_sizes};
  if (options.reply.empty() && !options.list_devices) {
    Console console(world.is_root(), options.quiet);
    const std::unique_ptr<ArrayReader> restart = open_restart(app.usage.name, options, world);
    return run_case(app, {options, world, console, device_options.threads, restart.get()},
                    device_options);
  }
  if (world.is_root()) {
    fmt::print("{}", options.reply.empty() ? device_listing(device_options) : options.reply);
  }
  return ExitStatus::done;
}

// An error on this rank alone: the others cannot be told, only stopped.
ExitStatus fail_alone(const Communicator& world, ExitStatus status, std::string_view message) {
  if (world.size() == 1) {
    fmt::print(stderr, "error: {}\n", message);
    return status;
  }
  fmt::print(stderr, "error on rank {}: {}\n", world.rank(), message);
  world.abort(status);
}

}  // namespace

int run_app(const App& app, int argc, const char* const* argv) {
  const Communicator world;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  ExitStatus status = ExitStatus::done;
  try {
    status = run_command(app, world, argc, argv);
  } catch (const SharedError& error) {
    if (world.is_root()) fmt::print(stderr, "error: {}\n", error.what());
    status = error.status();
  } catch (const Error& error) {
    status = fail_alone(world, error.status(), error.what());
  } catch (const FatalError& error) {
    std::_Exit(static_cast<int>(fail_alone(world, ExitStatus::run_failed, error.what())));
  } catch (const std::bad_alloc&) {
    status = fail_alone(world, ExitStatus::run_failed, "out of memory");
  } catch (const std::exception& error) {
    status = fail_alone(world, ExitStatus::run_failed, error.what());
  }
  return static_cast<int>(status);
}

}  // namespace tercet

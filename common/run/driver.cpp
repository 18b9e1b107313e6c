// The run of any app, from its command line to its exit status.
#include <fmt/core.h>

#include <new>

#include "common/base/files.h"
#include "common/base/stopwatch.h"
#include "common/base/text.h"
#include "common/run/app.h"
#include "common/run/inputs.h"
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
  for (const auto& input : {std::filesystem::path(deck_name), options.reference.value_or("")}) {
    if (std::error_code absent; std::filesystem::equivalent(*options.report, input, absent)) {
      throw InputError(fmt::format("--json would overwrite the input {}", input.string()));
    }
  }
  require_writable(*options.report);
}

// Steps to the end, and returns the seconds spent stepping on the slowest rank.
double run_steps(const RunContext& run, Device& device, Simulation& simulation) {
  const Stopwatch whole_run;
  double seconds = 0;
  while (!simulation.finished()) {
    const Stopwatch one_step;
    simulation.step();
    device.synchronize();
    seconds += one_step.seconds();
    device.pause_timers(true);
    simulation.write_output();
    device.pause_timers(false);
    run.console.show_progress(simulation.position(), whole_run.seconds());
  }
  return run.world.max(seconds);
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

ExitStatus run_case(const App& app, const RunContext& run, const DeviceOptions& device_options) {
  const Stopwatch setup;
  const auto& [options, world, console, threads] = run;
  const std::optional<DeckText> deck = read_deck(app, run);
  std::unique_ptr<Case> problem;
  std::optional<Reference> reference;
  Report report{.app = app.usage.name,
                .deck = deck ? deck->name : "built-in deck",
                .ranks = world.size(),
                .threads = threads};
  run.world.together([&] {
    problem = app.read_case(deck, run.options.overrides);
    report.device = choose_device(run.options.backend, run.options.device, device_options);
    if (!run.world.is_root()) return;
    const auto path =
        run.options.reference ? run.options.reference : shipped_reference(app, *problem);
    if (path) reference.emplace(*path, problem->facts().result_names);
  });
  const Case::Facts facts = problem->facts();
  const double memory = require_memory(run, report.device, *problem);
  for (const std::string& warning : facts.warnings) console.warn(warning);
  if (report.device.backend == Backend::cpu && !options.team_sizes.empty()) {
    console.warn("--team-size has no effect on the cpu backend");
  }
  if (!report.device.is_gpu) check_cores(run);

  console.say(fmt::format("{}: {}", program_version(app.usage.name), report.deck));
  console.say(fmt::format("{}, in {} of memory", facts.description, format_bytes(memory)));
  console.say(fmt::format("{} backend on {}: {}, {} each", backend_name(report.device.backend),
                          report.device.name, count_of(world.size(), "rank"),
                          count_of(threads, "thread")));
  problem->prepare(run);
  if (options.check) {
    console.say("the deck is valid");
    return ExitStatus::done;
  }

  world.together([&] {
    if (run.world.is_root()) check_report_path(run.options, report.deck);
  });
  const std::unique_ptr<Device> device =
      ready_device(run, report.device, device_options, facts.modules);
  const std::unique_ptr<Simulation> simulation = problem->start(run, *device);
  simulation->write_output();
  const bool profile = options.profile || facts.wants_profile;
  device->restart_timers(profile);
  report.setup_seconds = world.max(setup.seconds());

  report.first_step = simulation->position().step;
  report.step_seconds = run_steps(run, *device, *simulation);
  report.steps = simulation->position().step;
  report.time = simulation->position().time;
  report.work = facts.work;
  report.work_unit = facts.work_unit;
  if (profile) report.kernels = device->timers();
  simulation->conclude(report);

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
    return run_case(app, {options, world, console, device_options.threads}, device_options);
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
  ExitStatus status = ExitStatus::done;
  try {
    status = run_command(app, world, argc, argv);
  } catch (const SharedError& error) {
    if (world.is_root()) fmt::print(stderr, "error: {}\n", error.what());
    status = error.status();
  } catch (const Error& error) {
    status = fail_alone(world, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    status = fail_alone(world, ExitStatus::run_failed, "out of memory");
  } catch (const std::exception& error) {
    status = fail_alone(world, ExitStatus::run_failed, error.what());
  }
  return static_cast<int>(status);
}

}  // namespace tercet

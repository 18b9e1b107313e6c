// The run of any app, from its command line to its exit status.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>

#include "common/base/files.h"
#include "common/base/stopwatch.h"
#include "common/base/text.h"
#include "common/device/processor.h"
#include "common/driver/announcements.h"
#include "common/driver/burn_in.h"
#include "common/driver/ensemble.h"
#include "common/driver/inputs.h"
#include "common/driver/memory.h"
#include "common/driver/recorder.h"
#include "common/driver/resources.h"

namespace tercet {
namespace {

std::string device_listing(const DeviceOptions& options) {
  std::string text;
  for (const BackendRow& row : backend_table) {
    const DeviceList list = list_devices(row.backend, options);
    for (const DeviceInfo& device : list.devices) {
      text += fmt::format("{:<7}{}: {} ({}, {})\n", row.name, device.index, device.name,
                          device.is_gpu ? "GPU" : "CPU",
                          format_bytes(static_cast<double>(device.memory_bytes)));
    }
    if (list.devices.empty()) {
      text += fmt::format("{:<7}none: {}\n", row.name, list.why_empty);
    }
  }
  return text;
}

// All the files that a run may write, but its checkpoint.
std::vector<Output> outputs_of(const Options& options, const Case& problem,
                               const std::optional<Ensemble>& ensemble) {
  std::vector<Output> outputs = problem.outputs(options);
  if (ensemble) {
    for (Output& of_single_run : outputs) of_single_run.is_written = false;
    std::ranges::copy(ensemble->sample_outputs(options), std::back_inserter(outputs));
  }
  if (problem.facts().has_state) {
    std::ranges::copy(Recorder::outputs(options, ensemble.has_value()),
                      std::back_inserter(outputs));
  }
  return outputs;
}

// Only the checkpoint that a run continues from may be replaced, and only by the next.
void require_no_overwriting(const Options& options, std::vector<Output> outputs,
                            std::span<const std::filesystem::path> inputs, bool has_state) {
  if (options.report) outputs.push_back({*options.report});
  if (options.restart) require_apart(outputs, {&*options.restart, 1});
  if (has_state) outputs.push_back({options.output_dir / Recorder::checkpoint_name});
  require_apart(outputs, inputs);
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

EnsembleRequest request_of(const Case& problem, const Options& options) {
  EnsembleRequest request = problem.facts().ensemble;
  for (const Override& fixed : options.overrides) request.fix(fixed.key);
  request.merge(options.ensemble);
  return request;
}

// For a login node, which may have neither the job's devices nor its memory.
ExitStatus size_case(const App& app, const RunContext& run, int ranks) {
  const std::optional<DeckText> deck = read_deck(app, run);
  run.world.together([&] {
    const std::unique_ptr<Case> problem = app.read_case(deck, run.options.overrides);
    const Case::Facts facts = problem->facts();
    for (const std::string& warning : facts.warnings) run.console.warn(warning);
    const Backend backend = run.options.backend.value_or(Backend::cpu);
    for (const KernelModule* module : facts.modules) require_built(*module, backend);
    if (ranks > 1) require_route(run.options, backend);
    const bool is_ensemble = !draw_samples(request_of(*problem, run.options)).empty();
    const int batch_width = !is_ensemble ? 0 : run.options.in_turn ? 1 : facts.batch_width;
    run.console.say(facts.description + "\n" +
                    size_for_ranks(run.options, *problem, ranks, batch_width));
  });
  return ExitStatus::done;
}

// `options` is what `run` refers to. Its output folder may change.
ExitStatus run_case(const App& app, const RunContext& run, Options& options,
                    DeviceOptions device_options, const CoreShare& cores) {
  const Stopwatch setup;
  const Communicator& world = run.world;
  const Cores own_cores = pin_rank(options, world, cores, run.threads);
  Console& console = run.console;
  const std::optional<DeckText> deck = read_deck(app, run);
  std::unique_ptr<Device> device;  // outlives all that has memory on it
  std::unique_ptr<Case> problem;
  std::vector<std::vector<Override>> samples;
  std::optional<Reference> reference;
  std::vector<std::filesystem::path> inputs;
  Report report{.app = app.usage.name,
                .deck = text_or_empty(deck).name,
                .ranks = world.size(),
                .threads = run.threads};
  world.together([&] {
    problem = app.read_case(deck, options.overrides);
    report.device = choose_device(options.backend, options.device, device_options);
    for (const KernelModule* module : problem->facts().modules)
      require_built(*module, report.device.backend);
    const EnsembleRequest request = request_of(*problem, options);
    samples = draw_samples(request);
    if (options.burn_in && !samples.empty()) throw InputError("--burn-in takes no ensemble");
    if (!world.is_root()) return;
    std::optional<std::filesystem::path> path = options.reference;
    if (!path && options.same_bits)
      throw InputError("--same-bits needs a --reference to compare with");
    if (!path && request == problem->facts().ensemble) path = shipped_reference(app, *problem);
    if (!path) return;
    reference.emplace(*path, problem->facts().result_names, options.same_bits);
    inputs.push_back(*path);
  });
  const Case::Facts facts = problem->facts();
  if (!facts.has_state && (options.checkpoint_every || options.fields_every || options.restart)) {
    throw SharedError(ExitStatus::bad_input,
                      "this benchmark has no fields to write or to restart from");
  }
  if (facts.wants_fields && samples.empty() && !options.burn_in) {
    if (!hdf5_is_built_in())
      throw SharedError(ExitStatus::bad_input, report.deck + ": its frames need a build with HDF5");
    options.fields_every = options.fields_every.value_or(0);
  }
  std::optional<Ensemble> ensemble;
  if (!samples.empty()) ensemble.emplace(run, deck, *problem, samples);
  Provenance provenance{.app = report.app,
                        .deck = text_or_empty(deck),
                        .overrides = options.overrides,
                        .files = ensemble ? ensemble->input_files() : facts.input_files,
                        .is_ensemble = ensemble.has_value()};
  if (deck) inputs.emplace_back(deck->name);
  for (const InputFile& file : provenance.files) inputs.push_back(file.path);
  world.together([&] {
    if (world.is_root())
      require_no_overwriting(options, outputs_of(options, *problem, ensemble), inputs,
                             facts.has_state);
  });

  const int batch_width = ensemble ? ensemble->width() : 0;
  const double memory = require_memory(run, report.device, *problem, batch_width);
  report.route = choose_route(run, report.device);
  report.per_rank = gather_ranks(world, report.device, own_cores);
  introduce(run, report, facts, memory, cores);
  std::optional<BurnInRun> burn_in;
  if (ensemble) {
    console.say(
        fmt::format("{}, {} at a time", count_of(std::ssize(samples), "sample"), batch_width));
    ensemble->prepare();
  } else if (options.burn_in) {
    burn_in.emplace(run).prepare(*problem);
  } else {
    problem->prepare(run);
    provenance.physics = problem->physics();
  }
  if (run.restart != nullptr) check_restart(app, run, provenance);

  std::vector<const KernelModule*> modules = facts.modules;
  if (batch_width > 1) std::ranges::copy(facts.batch_modules, std::back_inserter(modules));
  const bool profile = options.profile.value_or(facts.wants_profile);
  device_options.may_time_launches = profile;
  device = ready_device(run, report.device, device_options, modules);
  device->set_route(report.route);
  if (options.check) {
    if (report.device.backend != Backend::cpu) problem->try_device(run, *device);
    if (!ensemble && !burn_in) problem->preview(run, *device);
    console.say("the deck is valid");
    if (run.restart != nullptr)
      console.say("the checkpoint is whole; only a run compares its mesh with the deck's");
    return ExitStatus::done;
  }

  if (report.device.backend == Backend::cpu) pin_threads(run, cores);
  report.work = facts.work;
  report.work_unit = facts.work_unit;
  if (burn_in) {
    world.together([&] {
      if (world.is_root() && options.report) require_writable(*options.report);
    });
    report.setup_seconds = world.max(setup.seconds());
    burn_in->run(*problem, *device, report);
    const ExitStatus status = conclude_job(run, reference, report);
    if (status == ExitStatus::done) burn_in->require_whole();
    return status;
  }

  std::optional<FolderClaim> claim;
  if (facts.has_state)
    options.output_dir = claim.emplace(options.output_dir, world, console).folder();
  world.together([&] {
    if (!world.is_root()) return;
    if (options.report) require_writable(*options.report);
    const std::vector<Output> outputs = outputs_of(options, *problem, ensemble);
    Console silent(false, true);  // a restart continues the earlier run
    tidy_up(outputs, options.restart ? silent : console);
    if (options.restart)
      warn_of_splicing(options, outputs, options.output_dir / Recorder::checkpoint_name, console);
  });
  Recorder recorder(run, provenance, facts.has_state);
  if (ensemble) {
    report.setup_seconds = world.max(setup.seconds());
    Meter meter(world, *device, profile);
    ensemble->run(*device, meter, recorder, report);
    meter.add_to(report);
  } else {
    const std::unique_ptr<Simulation> simulation = problem->start(run, *device);
    const Position first = simulation->position();
    if (run.restart != nullptr)
      console.say(fmt::format("continuing from step {}, time {}", first.step, first.time));
    recorder.record(*simulation);
    Meter meter(world, *device, profile);
    report.setup_seconds = world.max(setup.seconds());
    run_alone(run, *simulation, meter, recorder, report);
  }
  return conclude_job(run, reference, report);
}

ExitStatus run_command(const App& app, const Communicator& world, int argc,
                       const char* const* argv) {
  Options options;
  world.together([&] {
    require_fitting_processor();
    if (world.is_root()) set_earlier_report_aside(report_options(argc, argv));
    options = parse_options(app.usage, argc, argv);
  });
  const CoreShare cores = share_cores(world);
  const DeviceOptions device_options{choose_threads(cores), world.node_rank(), options.team_sizes};
  use_threads_for_setup(device_options.threads);
  if (options.reply.empty() && !options.list_devices) {
    Console console(world.is_root(), options.quiet);
    check_launcher(world, console);
    const std::unique_ptr<ArrayReader> restart = open_restart(app.usage.name, options, world);
    const RunContext run{options, world, console, device_options.threads, restart.get()};
    if (options.for_ranks) return size_case(app, run, static_cast<int>(*options.for_ranks));
    return run_case(app, run, options, device_options, cores);
  }
  if (world.is_root()) {
    std::fputs((options.reply.empty() ? device_listing(device_options) : options.reply).c_str(),
               stdout);
  }
  return ExitStatus::done;
}

// An error on this rank alone: the others cannot be told, only stopped.
ExitStatus fail_alone(const Communicator& world, ExitStatus status, std::string_view message) {
  const std::string place = world.size() > 1 ? fmt::format(" on rank {}", world.rank()) : "";
  Console(true, false).fail(fmt::format("error{}: {}", place, message));
  if (world.size() > 1) world.abort(status);
  return status;
}

ExitStatus run_and_catch(const App& app, int argc, const char* const* argv) {
  const Communicator world;
  ExitStatus status = ExitStatus::done;
  try {
    status = run_command(app, world, argc, argv);
  } catch (const SharedError& error) {
    Console(world.is_root(), false).fail(fmt::format("error: {}", error.what()));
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
  return status;
}

}  // namespace

int run_app(const App& app, int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  std::signal(SIGPIPE, SIG_IGN);  // a run outlives the reader of its messages, such as head

  // OpenMP, MPI and LLVM call exit(1) when they fail, which would read as a failed verification.
  static bool has_ended = false;
  std::atexit([] {
    if (!has_ended) std::_Exit(static_cast<int>(ExitStatus::run_failed));
  });
  const ExitStatus status = run_and_catch(app, argc, argv);
  has_ended = true;
  return static_cast<int>(status);
}

}  // namespace tercet

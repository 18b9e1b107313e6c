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
#include "common/driver/output_folder.h"
#include "common/driver/resources.h"
#include "common/driver/stop_signals.h"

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

// A deck, and what the command makes of it.
struct Plan {
  std::optional<DeckText> deck;
  std::unique_ptr<Case> problem;
  Case::Facts facts;
  Options options;  // with those that the deck gives
  bool is_ensemble_as_written = false;
  std::vector<std::vector<Override>> samples;
};

Plan make_plan(const App& app, const RunContext& run) {
  Plan plan{.deck = read_deck(app, run), .options = run.options};
  Options& options = plan.options;
  run.world.together([&] {
    plan.problem = app.read_case(plan.deck, options.overrides);
    const Case::Facts& facts = plan.facts = plan.problem->facts();
    EnsembleRequest request = facts.ensemble;
    for (const Override& fixed : options.overrides) request.fix(fixed.key);
    request.merge(options.ensemble);
    plan.is_ensemble_as_written = request == facts.ensemble;
    plan.samples = draw_samples(request);
    options.profile = !options.burn_in && options.profile.value_or(facts.wants_profile);
    if (options.burn_in && !plan.samples.empty()) throw InputError("--burn-in takes no ensemble");
    if (!facts.has_state && (options.checkpoint_every || options.fields_every || options.restart))
      throw InputError("this benchmark has no fields to write or to restart from");
    if (options.burn_in) return;
    if (facts.wants_fields && plan.samples.empty())
      options.fields_every = options.fields_every.value_or(0);
    if (!options.checkpoint_every) options.checkpoint_every = facts.checkpoint_every;
    if ((options.fields_every || options.checkpoint_every) && !hdf5_is_built_in())
      throw InputError(text_or_empty(plan.deck).name +
                       ": its frames or checkpoints need a build with HDF5");
  });
  for (const Finding& finding : plan.facts.findings) run.console.note(finding);
  refuse_if_wrong(run);
  return plan;
}

// For a login node, which may have neither the job's devices nor its memory.
ExitStatus size_job(const Plan& plan, const RunContext& run, int ranks) {
  run.world.together([&] {
    const Backend backend = plan.options.backend.value_or(Backend::cpu);
    for (const KernelModule* module : plan.facts.modules) require_built(*module, backend);
    if (ranks > 1) require_route(plan.options, backend);
    const int batch_width = plan.samples.empty()   ? 0
                            : plan.options.in_turn ? 1
                                                   : plan.facts.batch_width;
    run.console.say(plan.facts.description + "\n" +
                    size_for_ranks(plan.options, *plan.problem, ranks, batch_width));
  });
  return ExitStatus::done;
}

// On the root rank.
std::optional<Reference> find_reference(const App& app, const Plan& plan, Console& console,
                                        Provenance& provenance, Report& report) {
  std::optional<std::filesystem::path> path = plan.options.reference;
  if (!path && plan.options.same_bits)
    throw InputError("--same-bits needs a --reference to compare with");
  if (!path && plan.is_ensemble_as_written)
    path = shipped_reference(app, *plan.problem, console, report);
  if (!path) return std::nullopt;
  provenance.inputs.push_back(*path);
  return Reference(*path, plan.facts.result_names, plan.options.same_bits);
}

// Only the checkpoint that a run continues from may be replaced, and only by the next.
void require_no_overwriting(const Plan& plan, const Job& job, Provenance& provenance) {
  const Options& options = plan.options;
  if (plan.deck) provenance.inputs.emplace_back(plan.deck->name);
  for (const InputFile& file : provenance.files) provenance.inputs.push_back(file.path);
  std::vector<Output> outputs = job.outputs(options);
  if (options.report) outputs.push_back({*options.report});
  if (options.restart) require_apart(outputs, {&*options.restart, 1});
  if (plan.facts.has_state) outputs.push_back({options.output_dir / checkpoint_name});
  require_apart(outputs, provenance.inputs);
}

std::unique_ptr<Job> make_job(const RunContext& run, const Plan& plan, Provenance& provenance) {
  if (run.options.burn_in) return make_burn_in(run, *plan.problem);
  if (plan.samples.empty()) return make_single_run(run, *plan.problem, provenance);
  return make_ensemble(run, plan.deck, *plan.problem, plan.samples, provenance);
}

ExitStatus run_job(const App& app, const RunContext& command, DeviceOptions device_options,
                   const CoreShare& cores) {
  const Stopwatch setup;
  const Communicator& world = command.world;
  const Cores own_cores = pin_rank(command.options, world, cores, command.threads);
  std::unique_ptr<Device> device;  // outlives all that has memory on it
  const Plan plan = make_plan(app, command);
  const Options& options = plan.options;
  const Case::Facts& facts = plan.facts;
  Provenance provenance{.app = app.usage.name,
                        .deck = text_or_empty(plan.deck),
                        .overrides = options.overrides,
                        .files = facts.input_files};
  Report report{.app = provenance.app,
                .deck = provenance.deck.name,
                .ranks = world.size(),
                .threads = command.threads,
                .work = facts.work,
                .work_unit = facts.work_unit};
  std::optional<Reference> reference;
  world.together([&] {
    report.device = choose_device(plan.options, device_options, plan.facts);
    for (const KernelModule* module : plan.facts.modules)
      require_built(*module, report.device.backend);
    if (world.is_root()) reference = find_reference(app, plan, command.console, provenance, report);
  });
  const RunContext run{options,         world,           command.console,
                       command.threads, command.restart, world.any(reference.has_value())};
  const std::unique_ptr<Job> job = make_job(run, plan, provenance);
  world.together([&] {
    if (world.is_root()) require_no_overwriting(plan, *job, provenance);
  });

  const double memory = require_memory(run, report.device, *plan.problem, job->batch_width());
  report.route = choose_route(run, report.device);
  report.per_rank = gather_ranks(world, report.device, own_cores);
  introduce(run, report, facts, memory, cores);
  job->prepare();
  provenance.trace(app, run);
  refuse_if_wrong(run);

  std::vector<const KernelModule*> modules = facts.modules;
  if (job->batch_width() > 1) std::ranges::copy(facts.batch_modules, std::back_inserter(modules));
  device_options.may_time_launches = options.profile == true;
  device = ready_device(run, report.device, device_options, modules);
  device->set_route(report.route);
  if (options.check) {
    plan.problem->try_device(run, *device);
    refuse_if_wrong(run);
    run.console.say("the deck is valid");
    if (run.restart != nullptr)
      run.console.say("the checkpoint is whole; only a run compares its mesh with the deck's");
    return ExitStatus::done;
  }

  if (report.device.backend == Backend::cpu) pin_threads(run, cores);
  job->run(*device, setup, report);
  const ExitStatus status = conclude_job(run, reference, report);
  if (status == ExitStatus::done) job->require_whole();
  return status;
}

ExitStatus run_command(const App& app, const Communicator& world, int argc,
                       const char* const* argv) {
  Options options;
  std::filesystem::path earlier_report;
  world.together([&] {
    require_fitting_processor();
    if (world.is_root()) earlier_report = set_earlier_report_aside(report_options(argc, argv));
    options = parse_options(app.usage, argc, argv);
  });
  const CoreShare cores = share_cores(world);
  const DeviceOptions device_options{choose_threads(cores), world.node_rank(), options.team_sizes};
  use_threads_for_setup(device_options.threads);
  if (options.reply.empty() && !options.list_devices) {
    Console console(world.is_root(), options.quiet, options.allowed);
    check_launcher(world, console);
    const std::unique_ptr<ArrayReader> restart = open_restart(app.usage.name, options, world);
    const RunContext run{options, world, console, device_options.threads, restart.get()};
    if (options.for_ranks)
      return size_job(make_plan(app, run), run, static_cast<int>(*options.for_ranks));
    const ExitStatus status = run_job(app, run, device_options, cores);
    std::error_code stays;
    std::filesystem::remove(earlier_report, stays);
    return status;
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

  watch_stop_signals();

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

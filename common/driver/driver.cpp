// The run of any app, from its command line to its exit status.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>

#include "common/base/stop_signals.h"
#include "common/device/host.h"
#include "common/device/processor.h"
#include "common/driver/announcements.h"
#include "common/driver/inputs.h"
#include "common/driver/job.h"
#include "common/driver/memory.h"
#include "common/driver/output_folder.h"
#include "common/driver/resources.h"
#include "common/run/precision.h"

namespace tercet {
namespace {

// A deck, and what the command makes of it.
struct Plan {
  std::optional<DeckText> deck;
  CaseMaker make_case;
  std::unique_ptr<Case> problem;
  Case::Facts facts;
  bool is_ensemble_as_written = false;
  std::vector<std::vector<Override>> samples;
};

// Adds the options that the deck gives to the run's.
Plan make_plan(const App& app, RunContext& run) {
  Plan plan{.deck = read_deck(app, run)};
  Options& options = run.options;
  plan.make_case = [&app, &options, deck = plan.deck] {
    std::unique_ptr<Case> problem = app.read_case(deck, options.overrides);
    if (options.precision == Precision::in_single) problem->use_single_precision();
    return problem;
  };
  run.world.together([&] {
    plan.problem = plan.make_case();
    const Case::Facts& facts = plan.facts = plan.problem->facts();
    EnsembleRequest request = facts.ensemble;
    for (const Override& fixed : options.overrides) request.fix(fixed.key);
    request.merge(options.ensemble);
    plan.is_ensemble_as_written = request == facts.ensemble;
    plan.samples = draw_samples(request);
    options.profile = !options.burn_in && options.profile.value_or(facts.wants_profile);
    if (options.burn_in && !plan.samples.empty()) throw InputError("--burn-in takes no ensemble");
    if (options.trace && (run.world.size() > 1 || !plan.samples.empty()))
      throw InputError("--trace takes one rank, and no ensemble");
    if (!facts.has_state && (options.checkpoint_every || options.fields_every || options.restart))
      throw InputError("this problem has no fields to write or to restart from");
    if (options.burn_in) return;
    if (facts.wants_fields && plan.samples.empty())
      options.fields_every = options.fields_every.value_or(0);
    if (!options.checkpoint_every) options.checkpoint_every = facts.checkpoint_every;
    if ((options.fields_every || options.checkpoint_every) && !hdf5_is_built_in())
      throw InputError("fields and checkpoints need a build with HDF5");
  });
  for (const Finding& finding : plan.facts.findings) run.console.note(finding);
  refuse_if_wrong(run);
  return plan;
}

// For a login node, which may have neither the job's devices nor its memory.
ExitStatus size_job(const Plan& plan, const RunContext& run, int ranks) {
  run.world.together([&] {
    const Backend backend = run.options.backend.value_or(Backend::cpu);
    for (const KernelModule* module : plan.facts.modules) require_built(*module, backend);
    if (ranks > 1) require_route(run.options, backend);
    const int width = plan.samples.empty() ? 0 : run.options.in_turn ? 1 : plan.facts.batch_width;
    run.console.say(plan.facts.description + "\n" +
                    size_for_ranks(run.options, *plan.problem, ranks, width));
  });
  return ExitStatus::done;
}

// Only the checkpoint that a run continues from may be replaced, and only by the next.
void require_no_overwriting(const Options& options, const Plan& plan, const Job& job,
                            Provenance& provenance) {
  if (plan.deck) provenance.inputs.emplace_back(plan.deck->name);
  for (const InputFile& file : provenance.files) provenance.inputs.push_back(file.path);
  std::vector<Output> outputs = job.outputs(options);
  if (options.report) outputs.push_back({*options.report});
  if (options.trace) outputs.push_back({*options.trace});
  if (options.restart) require_apart(outputs, {&*options.restart, 1});
  if (plan.facts.has_state) outputs.push_back({options.output_dir / checkpoint_name});
  require_apart(outputs, provenance.inputs);
}

std::unique_ptr<Job> make_job(const RunContext& run, const Plan& plan, Provenance& provenance) {
  if (run.options.burn_in) return make_burn_in(run, plan.make_case);
  if (plan.samples.empty()) return make_single_run(run, *plan.problem, provenance);
  return make_ensemble(run, plan.deck, *plan.problem, plan.samples, provenance);
}

ExitStatus run_job(const App& app, RunContext& run, DeviceOptions device_options,
                   const CoreShare& cores) {
  const Stopwatch setup;
  const Communicator& world = run.world;
  const Options& options = run.options;
  const Cores own_cores = pin_rank(run, cores);
  std::unique_ptr<Device> device;  // outlives all that has memory on it
  const Plan plan = make_plan(app, run);
  const Case::Facts& facts = plan.facts;
  Provenance provenance{app.usage.name, text_or_empty(plan.deck), options.overrides,
                        facts.input_files};
  Report report{.app = provenance.app,
                .deck = provenance.deck.name,
                .precision = options.precision,
                .mixed_precision = has_mixed_precision(run),
                .ranks = world.size(),
                .threads = run.threads,
                .work = facts.work,
                .work_unit = facts.work_unit};
  std::optional<Reference> reference;
  world.together([&] {
    report.device = choose_device(options, device_options, facts);
    report.threads = std::min(report.threads, report.device.most_threads);
    for (const KernelModule* module : facts.modules) require_built(*module, report.device.backend);
    if (!world.is_root()) return;
    if (const auto path =
            find_reference(app, run, *plan.problem, plan.is_ensemble_as_written, report))
      reference = read_reference(provenance.inputs.emplace_back(*path), options, facts, report);
  });
  run.has_reference = world.any(reference.has_value());
  const std::unique_ptr<Job> job = make_job(run, plan, provenance);
  world.together([&] {
    if (world.is_root()) require_no_overwriting(options, plan, *job, provenance);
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

  if (report.device.is_host) pin_threads(run, cores);
  fit_reference(run, *device, reference, report);
  job->run(*device, setup, report);
  const ExitStatus status = conclude_job(run, reference, report);
  job->finish(status == ExitStatus::done);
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
  if (options.list_devices && options.reply.empty()) options.reply = device_listing(device_options);
  if (!options.reply.empty()) {
    if (world.is_root()) std::fputs(options.reply.c_str(), stdout);
    return ExitStatus::done;
  }

  Console console(world.is_root(), options.quiet, options.allowed);
  check_launcher(world, console);
  const std::unique_ptr<ArrayReader> restart = open_restart(app.usage.name, options, world);
  RunContext run{options, world, console, device_options.threads, restart.get()};
  if (options.for_ranks)
    return size_job(make_plan(app, run), run, static_cast<int>(*options.for_ranks));
  const ExitStatus status = run_job(app, run, device_options, cores);
  std::error_code stays;
  std::filesystem::remove(earlier_report, stays);
  return status;
}

// An error on this rank alone: the others cannot be told, only stopped.
ExitStatus fail_alone(const Communicator& world, ExitStatus status, std::string_view message) {
  const std::string place =
      world.size() > 1 ? fmt::format(" on rank {} ({})", world.rank(), host_name()) : "";
  Console(true, false).fail(fmt::format("error{}: {}", place, message));
  if (world.size() > 1) world.abort(status);
  return status;
}

ExitStatus run_and_catch(const App& app, int argc, const char* const* argv) {
  const Communicator world;
  try {
    return run_command(app, world, argc, argv);
  } catch (const SharedError& error) {
    Console(world.is_root(), false).fail(fmt::format("error: {}", error.what()));
    return error.status();
  } catch (const Error& error) {
    return fail_alone(world, error.status(), error.what());
  } catch (const FatalError& error) {
    std::_Exit(static_cast<int>(fail_alone(world, ExitStatus::run_failed, error.what())));
  } catch (const std::bad_alloc&) {
    return fail_alone(world, ExitStatus::run_failed, "out of memory");
  } catch (const std::exception& error) {
    return fail_alone(world, ExitStatus::run_failed, error.what());
  }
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

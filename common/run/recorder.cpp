#include "common/run/recorder.h"

#include <fmt/core.h>

#include <utility>

namespace tercet {
namespace {

constexpr const char* checkpoint_format = "tercet checkpoint";

std::string overrides_of(const Options& options) {
  std::string text;
  for (const auto& [key, value] : options.overrides) text += fmt::format("{}={}\n", key, value);
  return text;
}

bool is_multiple(Index step, std::optional<Index> every) {
  return every && *every > 0 && step % *every == 0;
}

}  // namespace

std::unique_ptr<ArrayReader> open_restart(const std::string& app, const Options& options,
                                          const Communicator& world) {
  if (!options.restart) return nullptr;
  auto checkpoint = std::make_unique<ArrayReader>(world, *options.restart, checkpoint_format);
  if (const auto& writer = checkpoint->get<std::string>("app"); writer != app) {
    checkpoint->refuse(fmt::format("it is from tercet-{}, not tercet-{}", writer, app));
  }
  return checkpoint;
}

Recorder::Recorder(const RunContext& run, std::string app, std::string deck_text, bool has_state,
                   bool is_ensemble)
    : run_(run),
      app_(std::move(app)),
      deck_text_(std::move(deck_text)),
      checkpoint_(run.options.output_dir / "checkpoint.h5"),
      has_state_(has_state) {
  if (!has_state &&
      (run.options.checkpoint_every || run.options.fields_every || run.restart != nullptr)) {
    throw SharedError(ExitStatus::bad_input,
                      "this benchmark has no fields to write or to restart from");
  }
  if (run.restart != nullptr && run.restart->has_array("sample_results") != is_ensemble) {
    run.restart->refuse(is_ensemble ? "it is of a single run, not an ensemble"
                                    : "it is of an ensemble: give the same --vary");
  }
  if (is_ensemble && run.restart != nullptr &&
      (run.restart->get<std::string>("deck") != deck_text_ ||
       run.restart->get<std::string>("overrides") != overrides_of(run.options))) {
    run.restart->refuse("an ensemble can continue only with the same deck and --set options");
  }
  bool found = false;
  run.world.together([&] {
    if (!run.world.is_root()) return;
    if (run.options.checkpoint_every) const Draft trial(checkpoint_, "");
    std::error_code absent;
    found = exists(checkpoint_, absent);
  });
  lacks_checkpoint_ = run.world.max(found ? 1 : 0) == 0;
  if (found && has_state && !run.options.restart) {
    run.console.warn(fmt::format("this run starts afresh, and {} replace {}; --restart continues",
                                 run.options.checkpoint_every ? "will" : "a stop signal would",
                                 checkpoint_.string()));
  }
}

void Recorder::record(Simulation& simulation) {
  const Options& options = run_.options;
  const Position now = simulation.position();
  const bool is_first = !signals_;
  const std::string_view signal = stop_signal();
  simulation.write_output();
  if (!signals_) return;

  if (options.fields_every) {
    if (is_first) {
      fields_ = std::make_unique<FieldSeries>(run_.world, options.output_dir / "fields", app_,
                                              simulation.field_mesh(), now.step);
    }
    if (!simulation.finished() && is_multiple(now.step, options.fields_every)) {
      fields_->write(now.step, now.time, simulation.fields());
    }
  }

  // A checkpoint comes last, so that all output up to its step exists. The first state is saved
  // only in a folder without one: it is worth less than any that it would replace.

  const std::optional<Index> every = options.checkpoint_every;
  const bool is_wanted =
      every && (simulation.finished() ||
                (is_first ? *every > 0 && lacks_checkpoint_ : is_multiple(now.step, every)));
  if (is_wanted || !signal.empty()) {
    write_checkpoint([&](ArrayWriter& file) {
      file.set("step", now.step);
      file.set("time", now.time);
      simulation.save(file);
    });
  }
  if (!signal.empty() && !simulation.finished()) stop(signal, fmt::format("step {}", now.step));
}

bool Recorder::is_due(Index step) {
  return is_multiple(step, run_.options.fields_every) ||
         is_multiple(step, run_.options.checkpoint_every) || !stop_signal().empty();
}

void Recorder::record_end(Simulation& simulation, const Report& report) {
  if (!fields_) return;
  Attributes results;
  for (const auto& [name, value] : report.results) results["results." + name] = value;
  fields_->write(report.steps, report.time, simulation.fields(), results);
}

// The handlers are set no earlier than this, since OpenCL compilers set their own.
std::string_view Recorder::stop_signal() {
  if (!has_state_ || !hdf5_is_built_in()) return {};
  if (!signals_) signals_.emplace();
  return signals_->received(run_.world);
}

void Recorder::write_checkpoint(const std::function<void(ArrayWriter&)>& fill) const {
  ArrayWriter::write_file(run_.world, checkpoint_, checkpoint_format, [&](ArrayWriter& file) {
    file.set("app", app_);
    file.set("version", TERCET_VERSION);
    file.set("deck", deck_text_);
    file.set("overrides", overrides_of(run_.options));
    fill(file);
  });
}

void Recorder::stop(std::string_view signal, const std::string& progress) const {
  throw SharedError(ExitStatus::run_failed,
                    fmt::format("stopped by {} after {}; continue with --restart {}", signal,
                                progress, checkpoint_.string()));
}

}  // namespace tercet

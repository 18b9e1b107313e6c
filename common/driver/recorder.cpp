#include "common/driver/recorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/files.h"

namespace tercet {
namespace {

bool is_multiple(Index step, std::optional<Index> every) {
  return every && *every > 0 && step % *every == 0;
}

}  // namespace

std::vector<Output> Recorder::outputs(const Options& options, bool is_ensemble) {
  const std::filesystem::path& folder = options.output_dir;
  std::vector<Output> files{{folder / "ensemble.csv", "", is_ensemble}};
  const auto add_series = [&](const std::string& name, bool is_written) {
    files.push_back({folder / (name + ".xdmf"), "", is_written && hdf5_is_built_in()});
    if (!is_written) return;
    files.push_back({folder / name});
    files.push_back({folder / name, "mesh.h5"});
    files.push_back({folder / name, FieldSeries::frame_pattern});
  };
  add_series("fields", options.fields_every.has_value());
  if (is_ensemble) add_series("ensemble", true);
  return files;
}

Recorder::Recorder(const RunContext& run, const Provenance& provenance, bool has_state)
    : run_(run),
      provenance_(provenance),
      checkpoint_(run.options.output_dir / checkpoint_name),
      has_state_(has_state) {
  bool found = false;
  run.world.together([&] {
    if (!run.world.is_root()) return;
    if (has_state) {
      std::ranges::for_each(files_matching(run.options.output_dir,
                                           std::string(checkpoint_name) + Draft::suffix_pattern),
                            remove_file);
    }
    if (run.options.checkpoint_every) const Draft trial(checkpoint_);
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
      fields_ = std::make_unique<FieldSeries>(run_.world, options.output_dir / "fields",
                                              provenance_.app, simulation.field_mesh(), now.step);
    }
    if (!simulation.finished() &&
        (is_multiple(now.step, options.fields_every) || simulation.is_frame_due(now.step))) {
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
    provenance_.save(file);
    fill(file);
  });
}

void Recorder::stop(std::string_view signal, const std::string& progress) const {
  throw SharedError(ExitStatus::run_failed,
                    fmt::format("stopped by {} after {}; continue with --restart {}", signal,
                                progress, checkpoint_.string()));
}

}  // namespace tercet

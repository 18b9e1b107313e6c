#include "common/driver/recorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/stop_signals.h"
#include "common/run/precision.h"

namespace tercet {
namespace {

bool is_multiple(Index step, std::optional<Index> every) {
  return every && *every > 0 && step % *every == 0;
}

}  // namespace

std::vector<Output> Recorder::outputs(const Options& options, std::vector<Output> of_single_run,
                                      const std::optional<std::vector<Output>>& of_sample) {
  const std::filesystem::path& folder = options.output_dir;
  const bool is_ensemble = of_sample.has_value();
  std::vector<Output> files{{folder / "ensemble.csv", "", is_ensemble}};
  for (const Output& output : of_sample.value_or(of_single_run)) {
    const std::string name =
        output.pattern.empty() ? output.path.filename().string() : output.pattern;
    files.push_back({folder / "samples", "[0-9]*/" + name, is_ensemble && output.is_written});
  }
  for (Output& output : of_single_run) {
    output.is_written = output.is_written && !is_ensemble;
    files.push_back(output);
  }
  for (const auto& [name, is_written] : {std::pair{"fields", options.fields_every.has_value()},
                                         {"ensemble", is_ensemble && hdf5_is_built_in()}}) {
    files.insert(files.end(), {{folder / (std::string(name) + ".xdmf"), "", is_written},
                               {folder / name, "mesh.h5", is_written},
                               {folder / name, FieldSeries::frame_pattern, is_written}});
    if (is_written) files.push_back({folder / name});
  }
  return files;
}

Recorder::Recorder(const RunContext& run, const Provenance& provenance, const Job& job,
                   bool has_state)
    : run_(run), provenance_(provenance) {
  if (has_state && hdf5_is_built_in()) defer_stop_signals();
  run.world.together([&] {
    if (!run.world.is_root()) return;
    if (options_.report) require_writable(*options_.report);
    if (!has_state) return;
    options_.output_dir = lock_.emplace(run.options.output_dir).folder();
    if (options_.output_dir != run.options.output_dir) {
      run.console.note(
          warning("folder-in-use",
                  fmt::format("another run is writing to {}, so this one writes to {}",
                              run.options.output_dir.string(), options_.output_dir.string())));
    }
    if (options_.checkpoint_every) const Draft trial(options_.output_dir / checkpoint_name);
    folder_.emplace(run_, provenance, job.outputs(options_));
  });
  options_.output_dir = run.world.broadcast(options_.output_dir);
}

void Recorder::in_folder(const std::function<void(OutputFolder&)>& action) {
  run_.world.together([&] {
    if (folder_) action(*folder_);
  });
}

void Recorder::begin() {
  refuse_if_wrong(run_);
  in_folder(&OutputFolder::begin);
  findings_of_setup_ = run_.console.findings().size();
  if (run_.restart != nullptr) recall_findings(*run_.restart, run_.console);
}

void Recorder::record(Simulation& simulation) {
  const Position now = simulation.position();
  const bool is_first = std::exchange(is_first_, false);
  const std::string_view signal = stop_signal(run_.world);
  simulation.write_output();

  if (options_.fields_every) {
    if (is_first) {
      fields_ = std::make_unique<FieldSeries>(run_.world, options_.output_dir / "fields",
                                              provenance_.app, simulation.field_mesh(), now.step);
    }
    if (!simulation.finished() &&
        (is_multiple(now.step, options_.fields_every) || simulation.is_frame_due(now.step))) {
      fields_->write(now.step, now.time, simulation.fields(), precision_attributes(run_));
    }
  }

  // A checkpoint comes last, so that all output up to its step exists.
  const std::optional<Index> every = options_.checkpoint_every;
  const bool is_new = !is_first || run_.restart == nullptr;
  if ((every && simulation.finished()) || (is_new && is_multiple(now.step, every)) ||
      !signal.empty()) {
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
         is_multiple(step, run_.options.checkpoint_every) || !stop_signal(run_.world).empty();
}

void Recorder::record_end(Simulation& simulation, const Report& report) {
  if (!fields_) return;
  Attributes notes = precision_attributes(run_);
  for (const auto& [name, value] : report.results) notes["results." + name] = value;
  fields_->write(report.steps, report.time, simulation.fields(), notes);
}

void Recorder::write_checkpoint(const std::function<void(ArrayWriter&)>& fill) {
  in_folder(&OutputFolder::keep_other_checkpoint);
  ArrayWriter::write_file(
      run_.world, options_.output_dir / checkpoint_name, checkpoint_format, [&](ArrayWriter& file) {
        provenance_.save(file, run_.world,
                         std::span(run_.console.findings()).subspan(findings_of_setup_));
        for (const auto& [name, value] : precision_attributes(run_)) file.set(name, value);
        fill(file);
      });
}

void Recorder::stop(std::string_view signal, const std::string& progress) const {
  throw SharedError(ExitStatus::run_failed,
                    fmt::format("stopped by {} after {}; continue with --restart {}", signal,
                                progress, (options_.output_dir / checkpoint_name).string()));
}

}  // namespace tercet

#include "common/driver/ensemble.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <sstream>
#include <utility>

#include "common/base/text.h"
#include "common/io/csv.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

// "sample 3 (KEY=VALUE)"
std::string name_of(std::size_t index, const SampleReport& sample) {
  std::string values;
  for (const Override& setting : sample.values)
    values += fmt::format("{}{}={}", values.empty() ? "" : ", ", setting.key, setting.value);
  return fmt::format("sample {} ({})", index, values);
}

// What one sample sees of the run: its own folder, and a console that gives only its warnings.
struct SampleContext {
  SampleContext(const RunContext& whole, std::size_t index)
      : options(whole.options),
        console(whole.world.is_root(), true, fmt::format("sample {}: ", index)),
        run{options, whole.world, console, whole.threads} {
    options.output_dir /= fmt::format("samples/{:05}", index);
  }

  Options options;
  Console console;
  RunContext run;
};

std::string list_of(const std::vector<SampleReport>& samples) {
  std::string text;
  for (std::size_t k = 0; k < samples.size(); ++k) text += name_of(k, samples[k]) + "\n";
  return text;
}

// Five fields for each check, each ended by a tab.
std::string line_of(const std::vector<Check>& checks) {
  std::string line;
  for (const Check& check : checks) {
    line += fmt::format("{}\t{}\t{}\t{}\t{}\t", check.name, check.value, check.expected,
                        check.tolerance, check.source);
  }
  return line + "\n";
}

std::vector<Check> checks_in(std::string_view line) {
  std::istringstream fields{std::string(line)};
  const auto text = [&] {
    std::string field;
    std::getline(fields, field, '\t');
    return field;
  };
  const auto number = [&] { return parse_number(text()).value_or(NAN); };
  std::vector<Check> checks;
  while (fields.peek() != EOF) checks.push_back({text(), number(), number(), number(), text()});
  return checks;
}

void summarise(const std::vector<SampleReport>& samples, std::span<const std::string> names,
               Report& report) {
  Checksum checksum;
  std::vector<std::vector<double>> values(names.size());
  for (Index index = 0; const SampleReport& sample : samples) {
    ++index;
    if (!sample.failure.empty()) continue;
    if (sample.checks.empty()) ++report.unchecked_samples;
    for (const Check& check : sample.checks) report.checks.emplace_back(check).sample = index - 1;
    checksum.add_bits(0, index, std::stoull(sample.checksum, nullptr, 16));
    report.steps = std::max(report.steps, sample.steps);
    report.time = std::max(report.time, sample.time);
    for (std::size_t k = 0; k < names.size(); ++k) values[k].push_back(sample.results[k].value);
  }
  if (values.front().empty()) throw SharedError(ExitStatus::run_failed, "every sample failed");
  report.samples = samples;
  report.checksum = checksum.of_this_rank();
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size();
  report.summary = fmt::format("{} of {} finished\n  {:<{}}{:>13}{:>13}{:>13}{:>13}{:>13}",
                               values.front().size(), count_of(std::ssize(samples), "sample"), "",
                               width, "mean", "std", "5%", "median", "95%");
  for (std::size_t k = 0; k < names.size(); ++k) {
    const std::array<double, 9> found = statistics_of(values[k]);
    report.results.push_back({names[k], found[0]});
    for (std::size_t m = 0; m < found.size(); ++m)
      report.statistics[statistic_names[m]].push_back({names[k], found[m]});
    report.summary +=
        fmt::format("\n  {:<{}}{:>13.5g}{:>13.5g}{:>13.5g}{:>13.5g}{:>13.5g}", names[k], width,
                    found[0], found[1], found[3], found[5], found[7]);
  }
}

}  // namespace

Ensemble::Ensemble(const RunContext& run, const std::optional<DeckText>& deck, const Case& base,
                   const std::vector<std::vector<Override>>& settings)
    : run_(run), base_(base), result_names_(base.facts().result_names), set_(base.sample_set()) {
  run.world.together([&] {
    if (run.options.fields_every)
      throw InputError(
          "--fields-every is for single runs: an ensemble writes its mean and variance at the end");
    if (!run.options.own_paths.empty())
      throw InputError(run.options.own_paths.begin()->first +
                       " is for single runs: each sample writes to a folder of its own");
    for (const std::vector<Override>& values : settings) {
      samples_.push_back({.values = values});
      std::vector<Override> overrides = run.options.overrides;
      overrides.insert(overrides.end(), values.begin(), values.end());
      try {
        cases_.push_back(set_->add(deck, overrides));
        if (cases_.back() == nullptr ||
            (cases_.size() > 1 && cases_.back()->facts().result_names != result_names_)) {
          throw InputError(
              "samples must share their mesh, the kinds of their boundaries and their results");
        }
        result_names_ = cases_.back()->facts().result_names;
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}", name_of(samples_.size() - 1, samples_.back()), error.what()));
      }
    }
  });
}

std::vector<InputFile> Ensemble::input_files() const {
  std::vector<InputFile> files;
  std::set<std::filesystem::path> seen;
  const auto add = [&](const Case& problem) {
    for (const InputFile& file : problem.facts().input_files) {
      if (seen.insert(file.path).second) files.push_back(file);
    }
  };
  add(base_);
  for (const Case* sample : cases_) add(*sample);
  return files;
}

// A sample's files lie straight in its folder.
std::vector<Output> Ensemble::sample_outputs(const Options& options) const {
  std::vector<Output> outputs = cases_.front()->outputs(options);
  for (Output& output : outputs) {
    const std::string name =
        output.pattern.empty() ? output.path.filename().string() : output.pattern;
    output = {options.output_dir / "samples", "[0-9]*/" + name};
  }
  return outputs;
}

// Only what the app writes is removed, so that a user's own files and folders stay.
void Ensemble::remove_stale_output() const {
  const std::filesystem::path& folder = run_.options.output_dir;
  require_writable(folder / "ensemble.csv");
  if (done_ == cases_.size()) return;
  remove_file(folder / "ensemble.csv");
  FieldSeries::remove(folder / "ensemble");
  const std::vector<Output> outputs = sample_outputs(run_.options);
  for (const std::filesystem::path& sample :
       files_matching(folder / "samples", "[0-9][0-9][0-9][0-9][0-9]")) {
    if (std::stoul(sample.filename()) < done_) continue;
    for (const Output& output : outputs) {
      std::ranges::for_each(
          files_matching(sample, std::filesystem::path(output.pattern).filename()), remove_file);
    }
    if (std::error_code not_empty; is_directory(sample, not_empty))
      std::filesystem::remove(sample, not_empty);
  }
}

void Ensemble::prepare() {
  const std::vector<std::string> known = base_.facts().warnings;
  std::set<std::string> given(known.begin(), known.end());
  for (std::size_t k = 0; k < cases_.size(); ++k) {
    try {
      SampleContext context(run_, k);
      for (const std::string& warning : cases_[k]->facts().warnings) {
        if (given.insert(warning).second) context.console.warn(warning);
      }
      cases_[k]->prepare(context.run);
    } catch (const SharedError& error) {
      throw SharedError(error.status(),
                        fmt::format("{}: {}", name_of(k, samples_[k]), error.what()));
    }
  }
}

// A batch that is less than half full would be slower than its samples in turn.
std::size_t Ensemble::batch_size(std::size_t left) const {
  const auto width = static_cast<std::size_t>(run_.options.in_turn ? 1 : base_.facts().batch_width);
  return 2 * left < width ? 1 : std::min(left, width);
}

void Ensemble::run(Device& device, Meter& meter, Recorder& recorder, Report& report) {
  set_->align(run_, device);
  if (run_.restart != nullptr) load(*run_.restart);
  run_.world.together([&] {
    if (run_.world.is_root()) remove_stale_output();
  });
  done_before_ = static_cast<double>(done_) / static_cast<double>(cases_.size());
  while (done_ < cases_.size()) {
    run_batch(batch_size(cases_.size() - done_), device, meter, recorder, report);
    if (done_ < cases_.size() && run_.options.checkpoint_every) save(recorder);
  }
  write_table();
  summarise(samples_, result_names_, report);
  const auto ends_early = [&](const SampleReport& sample) {
    return sample.failure.empty() && sample.time < 0.95 * report.time;
  };
  if (!base_.facts().ends_when_settled && std::ranges::any_of(samples_, ends_early))
    run_.console.warn(
        "the statistics mix samples that ended at different times: end the run by time, not by "
        "steps");
  if (!moments_) return;
  moments_->write(report.app, report.steps, report.time);
  if (run_.options.checkpoint_every) save(recorder);
}

void Ensemble::run_batch(std::size_t count, Device& device, Meter& meter, Recorder& recorder,
                         Report& report) {
  std::deque<SampleContext> contexts;
  std::vector<const RunContext*> runs(count);
  for (std::size_t k = 0; k < count; ++k) runs[k] = &contexts.emplace_back(run_, done_ + k).run;
  const std::unique_ptr<Batch> batch = set_->start(done_, runs, device);
  if (!moments_ && hdf5_is_built_in()) moments_.emplace(run_, batch->member(0));
  const auto for_each_running = [&](const auto& visit) {
    for (std::size_t k = 0; k < count; ++k) {
      if (samples_[done_ + k].failure.empty()) visit(batch->member(k), done_ + k);
    }
  };
  const Batch::OnFailure leave_out = [&](std::size_t member, const SharedError& error) {
    SampleReport& sample = samples_[done_ + member];
    sample.failure = error.what();
    sample.dt = batch->member(member).position().dt;
    run_.console.warn(
        fmt::format("{} is left out: {}", name_of(done_ + member, sample), error.what()));
  };

  for (bool is_silent = false;;) {
    std::optional<Position> now;
    const bool was_silent = std::exchange(is_silent, true);
    for_each_running([&](Simulation& simulation, std::size_t /*index*/) {
      if (!was_silent) simulation.write_output();
      is_silent = is_silent && simulation.is_next_step_silent();
      if (!simulation.finished()) now = simulation.position();
    });
    if (!now) break;
    if (const std::string_view signal = recorder.stop_signal(); !signal.empty()) {
      save(recorder);
      recorder.stop(signal, count_of(static_cast<Index>(done_), "sample"));
    }
    now->fraction_done =
        (static_cast<double>(done_) + static_cast<double>(count) * now->fraction_done) /
        static_cast<double>(cases_.size());
    run_.console.show_progress(*now, clock_.seconds(), done_before_);
    const auto step_all = [&] {
      batch->step(is_silent, leave_out);
      for_each_running(
          [&](Simulation& /*simulation*/, std::size_t /*index*/) { ++report.steps_taken; });
    };
    is_silent ? meter.measure_unfinished(step_all) : meter.measure(step_all);
  }
  meter.stop();  // it runs on if the last samples failed in a silent step

  for_each_running([&](Simulation& simulation, std::size_t index) {
    Report own;
    simulation.conclude(own);
    const Position end = simulation.position();
    samples_[index] = {samples_[index].values, end.step,    end.time,  end.dt,
                       own.checksum,           own.results, own.checks};
    if (moments_) moments_->add(simulation);
  });
  done_ += count;
}

// A row of numbers and a line of text for each finished sample.
void Ensemble::save(Recorder& recorder) const {
  std::vector<double> numbers;
  std::string outcomes;
  std::string checks;
  for (const SampleReport& sample : std::span(samples_).first(done_)) {
    numbers.insert(numbers.end(), {static_cast<double>(sample.steps), sample.time, sample.dt});
    for (std::size_t k = 0; k < result_names_.size(); ++k)
      numbers.push_back(sample.failure.empty() ? sample.results[k].value : 0);
    outcomes += (sample.failure.empty() ? sample.checksum : "!" + sample.failure) + "\n";
    checks += line_of(sample.checks);
  }
  recorder.write_checkpoint([&](ArrayWriter& file) {
    file.set("samples", list_of(samples_));
    file.set("result_count", Index{std::ssize(result_names_)});
    file.set("outcomes", outcomes);
    file.set("checks", checks);
    numbers.push_back(static_cast<double>(done_));
    file.write("sample_results", numbers);
    if (moments_) moments_->save(file);
  });
}

void Ensemble::load(const ArrayReader& checkpoint) {
  if (checkpoint.get<std::string>("samples") != list_of(samples_))
    checkpoint.refuse("it is of an ensemble with other samples");
  const std::vector<double> numbers = checkpoint.read("sample_results");
  std::string_view outcomes = checkpoint.get<std::string>("outcomes");
  done_ = static_cast<std::size_t>(numbers.back());
  // An earlier release may have lacked the last results.
  const std::size_t full_width = 3 + result_names_.size();
  const std::size_t width =
      done_ == 0 ? full_width
                 : std::clamp<std::size_t>((numbers.size() - 1) / done_, 3, full_width);
  if (done_ > samples_.size() || numbers.size() != done_ * width + 1)
    checkpoint.refuse("it has other results than this deck");
  if (width < full_width) {
    run_.console.warn(
        fmt::format("the checkpoint's samples ran in an earlier release: they lack {}, and any "
                    "later correction",
                    count_of(static_cast<Index>(full_width - width), "result")));
  }
  std::string_view checks;
  if (checkpoint.has("checks")) {
    checks = checkpoint.get<std::string>("checks");
  } else {
    run_.console.warn(
        "the checkpoint does not hold its samples' checks, so they count as unchecked");
  }
  auto next = numbers.begin();
  for (SampleReport& sample : std::span(samples_).first(done_)) {
    sample.steps = static_cast<Index>(*next++);
    sample.time = *next++;
    sample.dt = *next++;
    for (const std::string& name : result_names_)
      sample.results.push_back({name, 3 + sample.results.size() < width ? *next++ : NAN});
    sample.checks = checks_in(take_line(checks));
    const std::string_view outcome = take_line(outcomes);
    if (outcome.starts_with('!')) {
      sample.failure = outcome.substr(1);
      sample.results.clear();
    } else {
      sample.checksum = outcome;
    }
  }
  run_.console.say(
      fmt::format("continuing after {}", count_of(static_cast<Index>(done_), "sample")));
}

void Ensemble::write_table() const {
  std::vector<std::string> columns{"sample"};
  for (const Override& setting : samples_.front().values) columns.push_back(setting.key);
  columns.insert(columns.end(), {"status", "steps", "time", "dt", "checksum"});
  columns.insert(columns.end(), result_names_.begin(), result_names_.end());
  CsvFile file(run_.world, run_.options.output_dir / "ensemble.csv", columns);
  for (int index = 0; const SampleReport& sample : samples_) {
    std::vector<std::string> cells{std::to_string(index++)};
    for (const Override& setting : sample.values) cells.push_back(setting.value);
    cells.emplace_back(sample.failure.empty() ? "done" : "failed");
    if (sample.failure.empty()) {
      cells.insert(cells.end(), {std::to_string(sample.steps), fmt::format("{}", sample.time),
                                 fmt::format("{}", sample.dt), sample.checksum});
      for (const Quantity& result : sample.results)
        cells.push_back(fmt::format("{}", result.value));
    }
    cells.resize(columns.size());
    file.write_text(cells);
  }
}

}  // namespace tercet

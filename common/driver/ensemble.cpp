// A run of many samples of one deck.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <sstream>
#include <utility>

#include "common/base/stop_signals.h"
#include "common/base/text.h"
#include "common/driver/recorder.h"
#include "common/io/csv.h"
#include "common/reduce/checksum.h"
#include "common/run/samples.h"
#include "common/run/statistics.h"

namespace tercet {
namespace {

// "sample 3 (KEY=VALUE)"
std::string name_of(std::size_t index, const SampleReport& sample) {
  std::string values;
  for (const Override& setting : sample.values)
    values += fmt::format("{}{}={}", values.empty() ? "" : ", ", setting.key, setting.value);
  return fmt::format("sample {} ({})", index, values);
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

// Without `has_statistics` it gives only the samples.
void summarise(const std::vector<SampleReport>& samples, std::span<const std::string> names,
               bool has_statistics, Report& report) {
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
  report.summary = fmt::format("{} of {} finished", values.front().size(),
                               count_of(std::ssize(samples), "sample"));
  if (!has_statistics) return;
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size();
  report.summary += fmt::format("\n  {:<{}}{:>13}{:>13}{:>13}{:>13}{:>13}", "", width, "mean",
                                "std", "5%", "median", "95%");
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (std::ranges::any_of(values[k], [](double value) { return std::isnan(value); })) continue;
    const std::array<double, 9> found = statistics_of(values[k]);
    report.results.push_back({names[k], found[0]});
    for (std::size_t m = 0; m < found.size(); ++m)
      report.statistics[statistic_names[m]].push_back({names[k], found[m]});
    report.summary +=
        fmt::format("\n  {:<{}}{:>13.5g}{:>13.5g}{:>13.5g}{:>13.5g}{:>13.5g}", names[k], width,
                    found[0], found[1], found[3], found[5], found[7]);
  }
}

class Ensemble final : public Job {
 public:
  Ensemble(const RunContext& run, const std::optional<DeckText>& deck, const Case& base,
           const std::vector<std::vector<Override>>& settings, Provenance& provenance);

  [[nodiscard]] int batch_width() const override {
    return static_cast<int>(batch_size(cases_.size()));
  }
  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return Recorder::outputs(options, base_.outputs(options), cases_.front()->outputs(options));
  }
  void prepare() override;
  void run(Device& device, const Stopwatch& setup, Report& report) override;
  void finish(bool answer_stands) override { recorder_->finish(answer_stands); }

 private:
  // A batch that is less than half full would be slower than its samples in turn.
  [[nodiscard]] std::size_t batch_size(std::size_t left) const {
    const auto width =
        static_cast<std::size_t>(run_.options.in_turn ? 1 : base_.facts().batch_width);
    return 2 * left < width ? 1 : std::min(left, width);
  }
  void run_batch(Device& device, Meter& meter, Recorder& recorder, Report& report);
  void save(Recorder& recorder) const;
  void load(const ArrayReader& checkpoint);
  void load_moments(const RunContext& run, Device& device);
  void write_table(const std::filesystem::path& folder) const;

  const RunContext& run_;
  const Case& base_;
  const Provenance& provenance_;
  std::vector<std::string> result_names_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<SampleSet> set_;
  std::vector<std::unique_ptr<Case>>& cases_ = set_->cases;
  std::vector<SampleReport> samples_;
  std::size_t done_ = 0;
  double done_before_ = 0;  // the fraction that a restart began from
  std::optional<FieldMoments> moments_;
  Stopwatch clock_;
};

Ensemble::Ensemble(const RunContext& run, const std::optional<DeckText>& deck, const Case& base,
                   const std::vector<std::vector<Override>>& settings, Provenance& provenance)
    : run_(run),
      base_(base),
      provenance_(provenance),
      result_names_(base.facts().result_names),
      set_(base.sample_set()) {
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
        cases_.push_back(base.sample(deck, overrides));
        if (cases_.back() && run.options.precision == Precision::in_single)
          cases_.back()->use_single_precision();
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
  std::set<std::filesystem::path> seen;
  for (const InputFile& file : provenance.files) seen.insert(file.path);
  for (std::size_t k = 0; k < cases_.size(); ++k) {
    provenance.samples += name_of(k, samples_[k]) + "\n";
    for (const InputFile& file : cases_[k]->facts().input_files) {
      if (seen.insert(file.path).second) provenance.files.push_back(file);
    }
  }
}

void Ensemble::prepare() {
  run_.console.say(
      fmt::format("{}, {} at a time", count_of(std::ssize(samples_), "sample"), batch_width()));
  std::set<std::string> known;
  for (const Finding& finding : base_.facts().findings) known.insert(finding.text);
  for (std::size_t k = 0; k < cases_.size(); ++k) {
    try {
      Subrun sample(run_, run_.world, run_.options.output_dir, k);
      for (const Finding& finding : cases_[k]->facts().findings) {
        if (known.insert(finding.text).second) sample.console.note(finding);
      }
      cases_[k]->prepare(sample.run);
    } catch (const SharedError& error) {
      throw SharedError(error.status(),
                        fmt::format("{}: {}", name_of(k, samples_[k]), error.what()));
    }
  }
}

void Ensemble::run(Device& device, const Stopwatch& setup, Report& report) {
  Recorder& recorder = *(recorder_ = std::make_unique<Recorder>(run_, provenance_, *this, true));
  report.setup_seconds = run_.world.max(setup.seconds());
  Meter meter(run_, device);
  set_->align(run_, device);
  if (run_.restart != nullptr) {
    load(*run_.restart);
    load_moments(recorder.context(), device);
  }
  recorder.begin();
  done_before_ = static_cast<double>(done_) / static_cast<double>(cases_.size());

  // A checkpoint holds all results so far, so it waits until ten times its cost has been worked.
  const std::optional<Index> every = run_.options.checkpoint_every;
  for (double next_save = 0; done_ < cases_.size();) {
    try {
      run_batch(device, meter, recorder, report);
    } catch (const SharedError&) {
      if (every && done_ > 0 && stop_signal(run_.world).empty()) save(recorder);
      throw;
    }
    const double now = clock_.seconds();
    if (!every || done_ == cases_.size() || !run_.world.any(now >= next_save)) continue;
    save(recorder);
    next_save = now + 11 * (clock_.seconds() - now);
  }
  meter.add_to(report);
  bool has_statistics = true;
  for (std::size_t k = 0; k < done_; ++k) {
    if (samples_[k].failure.empty()) continue;
    has_statistics = run_.options.allowed.contains("lost-sample");
    run_.console.note(
        wrong("lost-sample",
              fmt::format("{} is left out: {}", name_of(k, samples_[k]), samples_[k].failure)));
  }
  write_table(recorder.context().options.output_dir);
  summarise(samples_, result_names_, has_statistics, report);
  const auto ends_early = [&](const SampleReport& sample) {
    return sample.failure.empty() && sample.time < 0.95 * report.time;
  };
  if (!base_.facts().ends_when_settled && std::ranges::any_of(samples_, ends_early)) {
    run_.console.note(warning("unequal-times",
                              "the statistics mix samples that ended at different times: end the "
                              "run by time, not by steps"));
  }
  if (moments_ && has_statistics) moments_->write(report.app, report.steps, report.time);
  if (every) save(recorder);
}

void Ensemble::run_batch(Device& device, Meter& meter, Recorder& recorder, Report& report) {
  const RunContext& run = recorder.context();
  const std::span<SampleReport> samples =
      std::span(samples_).subspan(done_, batch_size(cases_.size() - done_));
  std::deque<Subrun> subruns;
  std::vector<const RunContext*> runs;
  for (std::size_t k = done_; k < done_ + samples.size(); ++k) {
    const auto folder = run.options.output_dir / fmt::format("samples/{:05}", k);
    runs.push_back(&subruns.emplace_back(run, run.world, folder, k).run);
  }
  const std::unique_ptr<Batch> batch = set_->start(done_, runs, device);
  const auto pause = [&] {
    batch->write_output();
    const std::string_view signal = stop_signal(run.world);
    if (signal.empty() || batch->finished()) return true;
    save(recorder);
    recorder.stop(signal, count_of(static_cast<Index>(done_), "sample"));
  };
  const auto show_progress = [&](Position now) {
    now.fraction_done =
        (static_cast<double>(done_) + static_cast<double>(samples.size()) * now.fraction_done) /
        static_cast<double>(cases_.size());
    run.console.show_progress(now, clock_.seconds(), done_before_);
  };
  pause();
  advance(*batch, meter,
          {[&](Index /*step*/) { return !stop_signal(run.world).empty(); }, pause, show_progress});

  report.steps_taken += batch->steps_taken;
  for (auto sample = samples.begin(); const auto& [member, failure] : batch->members) {
    Report own{.precision = run.options.precision};
    if (failure.empty()) member->conclude(own);
    for (std::size_t k = 0; failure.empty() && k < result_names_.size(); ++k) {
      if (k == own.results.size() ||
          own.results[k].name != result_names_[k])  // it left this one out
        own.results.insert(own.results.begin() + static_cast<std::ptrdiff_t>(k),
                           {result_names_[k], NAN});
    }
    const Position end = member ? member->position() : Position();
    *sample = {sample->values, end.step,     end.time,
               end.dt,         own.checksum, own.results,
               own.checks,     failure,      run.options.precision};
    ++sample;
  }
  // Only now, since a checkpoint after an error above must hold no part of this batch.
  for (Simulation* member : batch->running()) {
    if (!moments_ && hdf5_is_built_in()) moments_.emplace(run, *member);
    if (moments_) moments_->add(*member);
  }
  done_ += samples.size();
}

// A row of numbers and a line of text for each finished sample.
void Ensemble::save(Recorder& recorder) const {
  std::vector<double> numbers;
  std::string outcomes;
  std::string checks;
  std::string precisions;
  for (const SampleReport& sample : std::span(samples_).first(done_)) {
    numbers.insert(numbers.end(), {static_cast<double>(sample.steps), sample.time, sample.dt});
    for (std::size_t k = 0; k < result_names_.size(); ++k)
      numbers.push_back(sample.failure.empty() ? sample.results[k].value : 0);
    outcomes += (sample.failure.empty() ? sample.checksum : "!" + sample.failure) + "\n";
    checks += line_of(sample.checks);
    precisions += fmt::format("{}\n", precision_name(sample.precision));
  }
  recorder.write_checkpoint([&](ArrayWriter& file) {
    file.set("outcomes", outcomes);
    file.set("checks", checks);
    file.set("sample_precisions", precisions);
    numbers.push_back(static_cast<double>(done_));
    file.write("sample_results", numbers);
    if (moments_) moments_->save(file);
  });
}

void Ensemble::load(const ArrayReader& checkpoint) {
  const std::vector<double> numbers = checkpoint.read("sample_results");
  std::string_view outcomes = checkpoint.get<std::string>("outcomes");
  done_ = static_cast<std::size_t>(numbers.back());
  const std::size_t full_width = 3 + result_names_.size();
  const std::size_t width = done_ == 0 ? full_width : (numbers.size() - 1) / done_;
  if (done_ > samples_.size() || width < 3 || width > full_width)
    checkpoint.refuse("it has other results than this deck");
  if (width < full_width) {
    run_.console.note(warning(
        "old-samples",
        fmt::format("the checkpoint's samples ran in an earlier release: they lack {}, and any "
                    "later correction",
                    count_of(static_cast<Index>(full_width - width), "result"))));
  }
  std::string_view checks = checkpoint.get<std::string>("checks");
  std::string_view precisions;
  if (checkpoint.has("sample_precisions"))
    precisions = checkpoint.get<std::string>("sample_precisions");
  auto next = numbers.begin();
  for (SampleReport& sample : std::span(samples_).first(done_)) {
    sample.steps = static_cast<Index>(*next++);
    sample.time = *next++;
    sample.dt = *next++;
    for (const std::string& name : result_names_)
      sample.results.push_back({name, 3 + sample.results.size() < width ? *next++ : NAN});
    sample.checks = checks_in(take_line(checks));
    if (take_line(precisions) == "single") sample.precision = Precision::in_single;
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

// Only a simulation knows the mesh and the fields, so one that has finished is started again.
void Ensemble::load_moments(const RunContext& run, Device& device) {
  const auto has_finished = [](const SampleReport& sample) { return !sample.checksum.empty(); };
  const auto number =
      static_cast<std::size_t>(std::ranges::find_if(samples_, has_finished) - samples_.begin());
  if (number >= done_) return;
  std::unique_ptr<TemporaryFolder> folder;
  run.world.together([&] { folder = std::make_unique<TemporaryFolder>(); });
  const Subrun again(run, run.world, folder->path(), number);
  moments_.emplace(run, *set_->start(number, std::array{&again.run}, device)->running().at(0));
  moments_->load(*run.restart);
}

void Ensemble::write_table(const std::filesystem::path& folder) const {
  std::vector<std::string> columns{"sample"};
  for (const Override& setting : samples_.front().values) columns.push_back(setting.key);
  columns.insert(columns.end(), {"status", "steps", "time", "dt", "checksum"});
  columns.insert(columns.end(), result_names_.begin(), result_names_.end());
  CsvFile file(run_.world, folder / "ensemble.csv", columns);
  for (int index = 0; const SampleReport& sample : samples_) {
    std::vector<std::string> cells{std::to_string(index++)};
    for (const Override& setting : sample.values) cells.push_back(setting.value);
    cells.emplace_back(sample.failure.empty() ? "done" : "failed");
    if (sample.failure.empty()) {
      cells.insert(cells.end(), {std::to_string(sample.steps), fmt::format("{}", sample.time),
                                 fmt::format("{}", sample.dt), sample.checksum});
      for (const Quantity& result : sample.results)
        cells.push_back(std::isnan(result.value) ? "" : fmt::format("{}", result.value));
    }
    cells.resize(columns.size());
    file.write_text(cells);
  }
}

}  // namespace

std::unique_ptr<Job> make_ensemble(const RunContext& run, const std::optional<DeckText>& deck,
                                   const Case& base,
                                   const std::vector<std::vector<Override>>& settings,
                                   Provenance& provenance) {
  return std::make_unique<Ensemble>(run, deck, base, settings, provenance);
}

}  // namespace tercet

#include "common/driver/restart.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/base/text.h"
#include "common/reduce/checksum.h"
#include "common/run/precision.h"

namespace tercet {
namespace {

std::string lines_of(const std::vector<Override>& settings) {
  std::string text;
  for (const Override& setting : settings)
    text += fmt::format("{}={}\n", setting.key, setting.value);
  return text;
}

std::vector<Override> settings_in(std::string_view lines) {
  std::vector<Override> settings;
  while (!lines.empty()) {
    const std::string line(take_line(lines));
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos)
      settings.push_back({line.substr(0, equals), line.substr(equals + 1)});
  }
  return settings;
}

// Such that settings_in() reads each back whole.
Physics storable(const Physics& physics) {
  const auto without = [](std::string_view marks, std::string text) {
    std::ranges::replace_if(text, [&](char c) { return marks.find(c) != marks.npos; }, ' ');
    return text;
  };
  Physics plain;
  for (const auto& [key, value] : physics) plain[without("=\n\r", key)] = without("\n\r", value);
  return plain;
}

std::string checksums_of(std::span<const InputFile> files) {
  std::string text;
  for (const InputFile& file : files) text += file.checksum + "\n";
  return text;
}

std::string hash_of(const std::string& text) { return Checksum().add_text(0, text).of_this_rank(); }

// That of the checkpoint's deck and --set options, and then `further` ones. Nothing if the deck
// cannot be read here: its files must lie where those of this run's deck do.
std::optional<Physics> physics_with(const App& app, const RunContext& run,
                                    const std::string& deck_name,
                                    std::span<const Override> further) try {
  std::optional<DeckText> deck = DeckText{deck_name, run.restart->get<std::string>("deck")};
  if (deck->text.empty()) deck.reset();
  std::vector<Override> overrides = settings_in(run.restart->get<std::string>("overrides"));
  overrides.insert(overrides.end(), further.begin(), further.end());
  std::unique_ptr<Case> earlier;
  run.world.together([&] { earlier = app.read_case(deck, overrides); });
  Console silent(false, true);
  earlier->prepare({run.options, run.world, silent, run.threads});
  return storable(earlier->physics());
} catch (const SharedError&) {
  return std::nullopt;
}

std::string differences(Physics before, const Physics& now) {
  for (const auto& [key, value] : now) before.try_emplace(key, "not set");
  std::string text;
  for (const auto& [key, was] : before) {
    const std::string is = now.contains(key) ? now.at(key) : "not set";
    if (was != is) text += fmt::format("\n  {} was {}, and is now {}", key, was, is);
  }
  return text;
}

// The first of the deck's files that differs from the checkpoint's, and that no --set names.
std::optional<std::filesystem::path> changed_file(const ArrayReader& checkpoint,
                                                  const Provenance& now) {
  std::string_view checksums = checkpoint.get<std::string>("input_checksums");
  const std::string before = checkpoint.get<std::string>("overrides");
  for (const InputFile& file : now.files) {
    const auto names_it = [&](const Override& setting) {
      return setting.value.find(file.path.filename()) != std::string::npos &&
             before.find(lines_of(std::vector{setting})) == std::string::npos;
    };
    if (!checksums.empty() && take_line(checksums) != file.checksum &&
        std::ranges::none_of(now.overrides, names_it))
      return file.path;
  }
  return std::nullopt;
}

void check_ensemble(const RunContext& run, const Provenance& now) {
  const ArrayReader& checkpoint = *run.restart;
  if (checkpoint.get<std::string>("deck") != now.deck.text ||
      checkpoint.get<std::string>("overrides") != lines_of(now.overrides)) {
    checkpoint.refuse("an ensemble can continue only with the same deck and --set options");
  }
  if (checkpoint.get<std::string>("samples") != now.samples)
    checkpoint.refuse("it is of an ensemble with other samples");
  if (const auto file = changed_file(checkpoint, now)) {
    checkpoint.refuse(fmt::format(
        "its samples ran before {} changed: an ensemble can continue only with the same files",
        file->string()));
  }
}

// Returns the differences. One is asked for if this run's --set would make it in the stored deck.
std::string check_physics(const App& app, const RunContext& run, const Provenance& now) {
  const ArrayReader& checkpoint = *run.restart;
  const Physics physics = storable(now.physics);
  Physics before;
  for (const Override& setting : settings_in(checkpoint.get<std::string>("physics")))
    before[setting.key] = setting.value;
  if (before.empty()) before = physics_with(app, run, now.deck.name, {}).value_or(before);
  std::string changes = differences(before, physics);
  if (changes.empty()) return changes;
  const std::string unasked =
      changed_file(checkpoint, now)
          ? changes
          : differences(physics_with(app, run, now.deck.name, now.overrides).value_or(before),
                        physics);
  run.console.note(
      unasked.empty()
          ? warning("changed-physics",
                    "this run continues with other physics than the checkpoint's:" + changes)
          : wrong("unasked-physics",
                  "no --set of this command asks for other physics than the checkpoint's:" +
                      unasked));
  return changes;
}

}  // namespace

std::unique_ptr<ArrayReader> open_restart(const std::string& app, const Options& options,
                                          const Communicator& world) {
  if (!options.restart) return nullptr;
  auto checkpoint = std::make_unique<ArrayReader>(world, *options.restart, checkpoint_format);
  if (const auto& writer = checkpoint->get<std::string>("app"); writer != app)
    checkpoint->refuse(fmt::format("it is from tercet-{}, not tercet-{}", writer, app));
  return checkpoint;
}

void Provenance::trace(const App& app_to_run, const RunContext& run) {
  const std::string precision(precision_name(run.options.precision));
  if (run.restart == nullptr) {
    lineage = hash_of(app + deck.text + lines_of(overrides) + checksums_of(files) + samples +
                      (precision == "double" ? "" : precision));
    return;
  }
  const ArrayReader& checkpoint = *run.restart;
  if (checkpoint.has_array("sample_results") == samples.empty()) {
    checkpoint.refuse(samples.empty() ? "it is of an ensemble: give the same --vary"
                                      : "it is of a single run, not an ensemble");
  }
  lineage = parent_lineage = checkpoint.get<std::string>("lineage");
  std::string changes;
  if (changes_precision(run)) {
    changes = fmt::format("the checkpoint is of {} precision, and this run continues in {}",
                          precision_in(checkpoint), precision);
    run.console.say(changes);
  }
  if (!samples.empty()) return check_ensemble(run, *this);
  changes += check_physics(app_to_run, run, *this);
  if (!changes.empty())
    lineage =
        hash_of(fmt::format("{} {}{}", parent_lineage, checkpoint.get<Index>("step"), changes));
}

// A finding is a line of its code, whether it is wrong, its sample or -1, and its text. A single
// run finds its warnings again.
void Provenance::save(ArrayWriter& checkpoint, const Communicator& world,
                      std::span<const Finding> of_steps) const {
  std::string findings;
  for (const Finding& finding : of_steps) {
    const int is_wrong = finding.severity == Severity::wrong ? 1 : 0;
    if (is_wrong == 0 && !finding.sample) continue;
    findings +=
        fmt::format("{} {} {} {}\n", finding.code, is_wrong,
                    finding.sample ? static_cast<Index>(*finding.sample) : -1, finding.text);
  }
  std::vector<Override> settings;
  for (const auto& [key, value] : storable(physics)) settings.push_back({key, value});
  checkpoint.set("app", app);
  checkpoint.set("version", TERCET_VERSION);
  checkpoint.set("deck", deck.text);
  checkpoint.set("overrides", lines_of(overrides));
  checkpoint.set("input_checksums", checksums_of(files));
  checkpoint.set("lineage", lineage);
  checkpoint.set("findings", world.broadcast(findings));
  checkpoint.set(samples.empty() ? "physics" : "samples",
                 samples.empty() ? lines_of(settings) : samples);
}

void recall_findings(const ArrayReader& checkpoint, Console& console) {
  std::istringstream lines(checkpoint.get<std::string>("findings"));
  std::string code, text;
  for (Index is_wrong = 0, sample = 0;
       getline(lines >> code >> is_wrong >> sample >> std::ws, text);)
    Console(console, sample < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(sample)))
        .note(wrong_if(is_wrong != 0, code, text));
}

}  // namespace tercet

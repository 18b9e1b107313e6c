#include "common/driver/restart.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"

namespace tercet {
namespace {

// KEY=VALUE on each line.
std::string lines_of(std::span<const Override> settings) {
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
  Physics plain;
  for (const auto& setting : physics) {
    std::string key = setting.first, value = setting.second;
    std::ranges::replace_if(key, [](char c) { return c == '=' || c == '\n' || c == '\r'; }, ' ');
    std::ranges::replace_if(value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    plain[key] = value;
  }
  return plain;
}

// A checkpoint that does not list its physics still has its deck, whose files must then lie where
// those of this run's deck do.
Physics earlier_physics(const App& app, const RunContext& run, const std::string& deck_name) {
  const ArrayReader& checkpoint = *run.restart;
  if (checkpoint.has("physics")) {
    Physics physics;
    for (const Override& setting : settings_in(checkpoint.get<std::string>("physics")))
      physics[setting.key] = setting.value;
    return physics;
  }
  std::optional<DeckText> deck = DeckText{deck_name, checkpoint.get<std::string>("deck")};
  if (deck->text.empty()) deck.reset();
  const std::vector<Override> overrides = settings_in(checkpoint.get<std::string>("overrides"));
  std::unique_ptr<Case> earlier;
  run.world.together([&] { earlier = app.read_case(deck, overrides); });
  Console silent(false, true);
  earlier->prepare({run.options, run.world, silent, run.threads});
  return storable(earlier->physics());
}

std::string differences(const Physics& before, const Physics& now) {
  const auto value_in = [](const Physics& physics, const std::string& key) {
    return physics.contains(key) ? physics.at(key) : "not set";
  };
  Physics all = before;
  all.insert(now.begin(), now.end());
  std::string text;
  for (const auto& setting : all) {
    const std::string was = value_in(before, setting.first), is = value_in(now, setting.first);
    if (was != is) text += fmt::format("\n  {} was {}, and is now {}", setting.first, was, is);
  }
  return text;
}

void check_ensemble(const RunContext& run, const Provenance& now) {
  const ArrayReader& checkpoint = *run.restart;
  if (checkpoint.get<std::string>("deck") != now.deck.text ||
      checkpoint.get<std::string>("overrides") != lines_of(now.overrides)) {
    checkpoint.refuse("an ensemble can continue only with the same deck and --set options");
  }
  if (!checkpoint.has("input_checksums")) {
    if (!now.files.empty())
      run.console.warn("the checkpoint cannot show that the deck's files are unchanged");
    return;
  }
  std::string_view checksums = checkpoint.get<std::string>("input_checksums");
  for (const InputFile& file : now.files) {
    if (checksums.empty() || take_line(checksums) == file.checksum) continue;
    checkpoint.refuse(fmt::format(
        "its samples ran before {} changed: an ensemble can continue only with the same files",
        file.path.string()));
  }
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

void Provenance::save(ArrayWriter& checkpoint) const {
  std::string settings, checksums;
  for (const auto& [key, value] : storable(physics)) settings += fmt::format("{}={}\n", key, value);
  for (const InputFile& file : files) checksums += file.checksum + "\n";
  checkpoint.set("app", app);
  checkpoint.set("version", TERCET_VERSION);
  checkpoint.set("deck", deck.text);
  checkpoint.set("overrides", lines_of(overrides));
  checkpoint.set(is_ensemble ? "input_checksums" : "physics", is_ensemble ? checksums : settings);
}

void check_restart(const App& app, const RunContext& run, const Provenance& now) {
  if (run.restart->has_array("sample_results") != now.is_ensemble) {
    run.restart->refuse(now.is_ensemble ? "it is of a single run, not an ensemble"
                                        : "it is of an ensemble: give the same --vary");
  }
  if (now.is_ensemble) return check_ensemble(run, now);
  try {
    const std::string list =
        differences(earlier_physics(app, run, now.deck.name), storable(now.physics));
    if (!list.empty())
      run.console.warn("this run continues with other physics than the checkpoint's:" + list);
  } catch (const SharedError& error) {
    run.console.warn(
        fmt::format("the checkpoint's physics may differ, since its deck cannot be read here: {}",
                    error.what()));
  }
}

}  // namespace tercet

#include "apps/hydro/deck/deck.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "apps/hydro/deck/deck_words.h"
#include "apps/hydro/deck/keywords.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::hydro {
namespace {

[[noreturn]] void reject(std::string_view origin, const std::string& cause) {
  throw InputError(fmt::format("{}: {}", origin, cause));
}

bool is_of_three_dimensions(std::string_view word) {
  constexpr std::array marks{"z_cells", "zmin", "zmax", "zvel", "cuboid", "sphere"};
  return std::ranges::find(marks, word) != marks.end();
}

[[noreturn]] void reject_as_3d(std::string_view origin, std::string_view word) {
  reject(origin, fmt::format("{} makes this a 3D deck, and tercet-hydro solves only 2D problems",
                             quote(word)));
}

template <class Target>
const Keyword<Target>* find_keyword(std::span<const Keyword<Target>> table, std::string_view name) {
  if (name.starts_with("use_") && name.ends_with("_kernels")) name = "use_c_kernels";
  const auto found = std::ranges::find(table, name, &Keyword<Target>::name);
  return found != table.end() ? &*found : nullptr;
}

template <class Target>
const Keyword<Target>& known_keyword(std::span<const Keyword<Target>> table, std::string_view name,
                                     std::string_view origin) {
  if (const Keyword<Target>* keyword = find_keyword(table, name)) return *keyword;
  constexpr bool in_state = std::is_same_v<Target, StateConfig>;
  if (is_of_three_dimensions(name)) reject_as_3d(origin, name);
  if (parse_number(name)) reject(origin, fmt::format("stray number {}", quote(name)));
  if (in_state && (name == "state" || find_keyword(deck_keywords(), name) != nullptr)) {
    reject(origin, fmt::format("a state takes the rest of its line: put {} on a new one", name));
  }
  if (find_keyword(state_keywords(), name) != nullptr) {
    reject(origin, fmt::format("{} belongs to a state: put it on that state's line, or end that "
                               "line with a lone \\",
                               name));
  }
  std::vector<std::string_view> names;
  if (!in_state) names = {"state", "vary", "samples", "seed", "*clover", "*endclover"};
  for (const Keyword<Target>& keyword : table) names.push_back(keyword.name);
  reject(origin, fmt::format("unknown {} {}{}", in_state ? "state attribute" : "keyword",
                             quote(name), suggestion(name, names)));
}

// Runs a keyword's own check, and puts the place and the keyword before its complaint.
template <class Action>
auto at_origin(const std::string& origin, std::string_view name, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    reject(origin, fmt::format("{} {}", name, error.what()));
  }
}

void set_setting(Config& config, const Keyword<Config>& keyword, const std::string& value,
                 const std::string& origin) {
  at_origin(origin, keyword.name, [&] { keyword.set(config, value); });
  config.origins[std::string(keyword.name)] = origin;
}

void set_attribute(Config& config, int state, const Keyword<StateConfig>& keyword,
                   const std::string& value, const std::string& origin) {
  const std::string key = fmt::format("state {} {}", state, keyword.name);
  at_origin(origin, key, [&] { keyword.set(config.problem.states[state], value); });
  config.origins[key] = origin;
  config.origins.try_emplace(fmt::format("state {}", state), origin);
}

class DeckParser {
 public:
  DeckParser(std::string_view text, const std::string& name) : words_(split_words(text, name)) {
    config_.deck_name = name;
  }

  Config parse() && {
    refuse_three_dimensions();
    while (next_ < words_.size()) {
      const Word& word = words_[next_++];
      if (word.text == "state") {
        parse_state(word);
        continue;
      }
      if (word.text == "vary" || word.text == "samples" || word.text == "seed") {
        parse_ensemble(word);
        continue;
      }
      const auto& keyword = known_keyword(deck_keywords(), word.text, origin(word));
      set_setting(config_, keyword, keyword.is_switch ? switch_value() : value_of(word),
                  origin(word));
    }
    return std::move(config_);
  }

 private:
  [[nodiscard]] std::string origin(const Word& word) const {
    return fmt::format("{}:{}", config_.deck_name, word.line);
  }

  void refuse_three_dimensions() const {
    for (const Word& word : words_) {
      if (is_of_three_dimensions(word.text)) reject_as_3d(origin(word), word.text);
    }
  }

  std::string switch_value() {
    const bool is_given = next_ < words_.size() && !words_[next_].starts_line &&
                          parse_switch(words_[next_].text).has_value();
    return is_given ? words_[next_++].text : "true";
  }

  // Takes the next word, which may stand on the next line.
  const std::string& value_of(const Word& key) {
    const auto is_keyword = [](const std::string& text) {
      return text == "state" || find_keyword(deck_keywords(), text) != nullptr ||
             find_keyword(state_keywords(), text) != nullptr;
    };
    if (next_ == words_.size() || is_keyword(words_[next_].text)) {
      reject(origin(key), fmt::format("{} is missing its value", key.text));
    }
    const Word& value = words_[next_++];
    if (next_ < words_.size() && words_[next_].after_comma && parse_number(words_[next_].text)) {
      reject(origin(value),
             fmt::format("{} has a comma in {}: write a decimal point, and no separators", key.text,
                         quote(value.text + "," + words_[next_].text)));
    }
    return value.text;
  }

  void parse_state(const Word& start) {
    const std::string& text = value_of(start);
    const int state =
        at_origin(origin(start), "a state's number", [&] { return parse_state_number(text); });
    const auto [earlier, is_new] =
        config_.origins.try_emplace(fmt::format("state {}", state), origin(start));
    if (!is_new) {
      reject(origin(start), fmt::format("state {} is already given at {}", state, earlier->second));
    }
    config_.problem.states[state] = {};
    while (next_ < words_.size() && !words_[next_].starts_line) {
      const Word& word = words_[next_++];
      const auto& keyword = known_keyword(state_keywords(), word.text, origin(word));
      set_attribute(config_, state, keyword, value_of(word), origin(word));
    }
  }

  // "vary KEY=VALUES" takes the rest of its line.
  void parse_ensemble(const Word& start) {
    EnsembleRequest& ensemble = config_.problem.ensemble;
    if (start.text != "vary") {
      const double number = parse_number(value_of(start)).value_or(-1);
      const Index least = start.text == "seed" ? 0 : 1;
      const Index most = start.text == "seed" ? 1'000'000'000'000 : most_samples;
      if (number < static_cast<double>(least) || number > static_cast<double>(most) ||
          number != std::floor(number)) {
        reject(origin(start),
               fmt::format("{} must be a whole number from {} to {}", start.text, least, most));
      }
      (start.text == "seed" ? ensemble.seed : ensemble.samples) = static_cast<Index>(number);
      return;
    }
    Variation variation{.origin = origin(start) + ": vary", .is_in_deck = true};
    for (; next_ < words_.size() && !words_[next_].starts_line; ++next_) {
      std::string& text = variation.key.empty() ? variation.key : variation.values;
      const std::string& word = words_[next_].text;
      const bool joins =
          text.empty() || text.ends_with('(') || word.starts_with('(') || word.starts_with(')');
      text += (joins ? "" : ",") + word;
    }
    ensemble.variations.push_back(variation);
  }

  std::vector<Word> words_;
  std::size_t next_ = 0;
  Config config_;
};

// Without the spaces round it, the quotes of a TOML string or the underscores of a TOML number.
std::string bare(std::string_view text) {
  constexpr std::string_view wrapping = " \t\"'";
  text.remove_prefix(std::min(text.find_first_not_of(wrapping), text.size()));
  std::string word = lower_case(text.substr(0, text.find_last_not_of(wrapping) + 1));
  std::string digits = word;
  std::erase(digits, '_');
  return parse_number(digits) ? digits : word;
}

void validate_extent(const Config& config, char axis, double low, double high, int cells) {
  const std::string origin = config.origin(fmt::format("{}max", axis), fmt::format("{}min", axis));
  if (high <= low) {
    reject(origin, fmt::format("{0}max ({1}) must be greater than {0}min ({2})", axis, high, low));
  }
  const double spacing = (high - low) / cells;
  if (!std::isnormal(spacing * spacing)) {
    reject(origin, fmt::format("cells {} wide in {} are beyond double precision", spacing, axis));
  }
}

void validate_state(const Config& config, int number, const StateConfig& state) {
  const std::string name = fmt::format("state {}", number);
  const std::string origin = config.origin(name);
  const auto require = [&](bool given, std::string_view what) {
    if (!given) reject(origin, fmt::format("{} needs {}", name, what));
  };
  require(state.density > 0, "a positive density");
  if (number == 1) return;
  require(state.geometry.has_value(), "a geometry: rectangle, circle or point");
  require(state.xmin.has_value(), "xmin");
  require(state.ymin.has_value(), "ymin");
  if (state.geometry == Geometry::circle) require(state.radius.has_value(), "a radius");
  if (state.geometry != Geometry::rectangle) return;
  require(state.xmax.has_value(), "xmax");
  require(state.ymax.has_value(), "ymax");
  require(state.xmax >= state.xmin, "an xmax that is not less than its xmin");
  require(state.ymax >= state.ymin, "a ymax that is not less than its ymin");
}

}  // namespace

Config parse_deck(std::string_view text, const std::string& name) {
  return DeckParser(text, name).parse();
}

void apply_overrides(Config& config, std::span<const Override> overrides) {
  constexpr std::string_view prefix = "state.";
  for (const Override& given : overrides) {
    const std::string origin = fmt::format("--set {}={}", given.key, given.value);
    const std::string key = bare(given.key);
    const std::string value = bare(given.value);
    if (value.empty()) reject(origin, fmt::format("{} is missing its value", key));
    const std::size_t dot = key.find('.', prefix.size());
    if (key.starts_with(prefix) && dot != std::string::npos) {
      const int state = at_origin(origin, "a state's number", [&] {
        return parse_state_number(key.substr(prefix.size(), dot - prefix.size()));
      });
      const auto& keyword = known_keyword(state_keywords(), key.substr(dot + 1), origin);
      set_attribute(config, state, keyword, value, origin);
    } else if (find_keyword(deck_keywords(), key) == nullptr &&
               (key.starts_with("state") || find_keyword(state_keywords(), key) != nullptr)) {
      reject(origin, "name a state's attribute as state.N.ATTRIBUTE, such as state.2.density");
    } else {
      set_setting(config, known_keyword(deck_keywords(), key, origin), value, origin);
    }
  }
}

void validate(const Config& config) {
  const Problem& problem = config.problem;
  if (!problem.states.contains(1)) {
    const int first = problem.states.empty() ? 1 : problem.states.begin()->first;
    reject(config.origin(fmt::format("state {}", first)),
           "there is no state 1, which fills the mesh: add a line such as 'state 1 density=1 "
           "energy=1'");
  }
  for (const auto& [number, state] : problem.states) validate_state(config, number, state);
  validate_extent(config, 'x', problem.xmin, problem.xmax, problem.x_cells);
  validate_extent(config, 'y', problem.ymin, problem.ymax, problem.y_cells);
}

Physics physics_of(const Config& config) {
  Physics physics;
  for (const auto& [number, state] : config.problem.states) {
    for (const Keyword<StateConfig>& keyword : state_keywords()) {
      const std::string value = keyword.get(state);
      if (!value.empty()) physics[fmt::format("state.{}.{}", number, keyword.name)] = value;
    }
  }
  for (const char* name :
       {"initial_timestep", "max_timestep", "timestep_rise", "noise", "noise_cells"}) {
    const std::string value = known_keyword(deck_keywords(), name, "").get(config);
    if (!value.empty()) physics[name] = value;
  }
  return physics;
}

std::string format_deck(const Config& config) {
  std::string text = "*clover\n";
  for (const auto& [number, state] : config.problem.states) {
    text += fmt::format(" state {}", number);
    for (const Keyword<StateConfig>& keyword : state_keywords()) {
      const std::string value = keyword.get(state);
      if (!value.empty()) text += fmt::format(" {}={}", keyword.name, value);
    }
    text += "\n";
  }
  for (const Keyword<Config>& keyword : deck_keywords()) {
    const std::string value = keyword.get(config);
    if (value.empty()) continue;
    text += fmt::format(" {}{}\n", keyword.name, keyword.is_switch ? "" : "=" + value);
  }
  return text + "*endclover\n";
}

}  // namespace tercet::hydro

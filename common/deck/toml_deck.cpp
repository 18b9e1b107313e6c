#include "common/deck/toml_deck.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/deck/toml_limits.h"

namespace tercet {
namespace {

// The manual's name for a key or a choice that has two.
std::string usual_name(const std::string& name) {
  return name == "mesh.cells" ? "mesh.elements" : name == "slip" ? "symmetry" : name;
}

}  // namespace

void DeckValue::reject(const std::string& complaint) const {
  throw InputError(origin + " " + complaint);
}

FormulaText DeckValue::as_formula() const {
  const bool is_text = std::holds_alternative<std::string>(content);
  return {is_text ? text() : fmt::format("{}", number()), origin};
}

double DeckValue::number() const {
  if (std::holds_alternative<std::string>(content)) {
    const std::optional<double> plain = parse_number(trimmed(text()));
    return plain ? *plain : Expression::constant(as_formula(), *definitions);
  }
  const double* value = std::get_if<double>(&content);
  if (value == nullptr || !std::isfinite(*value)) reject("must be a finite number");
  return *value;
}

double DeckValue::positive() const {
  if (number() <= 0) reject(fmt::format("must be positive, not {}", number()));
  return number();
}

double DeckValue::non_negative() const {
  if (number() < 0) reject(fmt::format("must not be negative, but is {}", number()));
  return number();
}

Index DeckValue::whole(Index least, Index most) const {
  const double value = number();
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    reject(fmt::format("must be a whole number from {} to {}, not {}", least, most, value));
  }
  return static_cast<Index>(value);
}

bool DeckValue::truth() const {
  if (const bool* value = std::get_if<bool>(&content)) return *value;
  reject("must be true or false");
}

const std::string& DeckValue::text() const {
  if (const std::string* value = std::get_if<std::string>(&content)) return *value;
  reject("must be text in quotes");
}

std::size_t DeckValue::choice(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, usual_name(lower_case(text())));
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  reject(fmt::format("must be one of {}, not {}{}", fmt::join(names, ", "), quote(text()),
                     suggestion(text(), names)));
}

const std::vector<DeckValue>& DeckValue::list(std::size_t count) const {
  const auto* values = std::get_if<std::vector<DeckValue>>(&content);
  if (values == nullptr || values->size() != count) {
    reject(fmt::format("must be a list of {} values in [ ]", count));
  }
  return *values;
}

Point DeckValue::point() const {
  const std::vector<DeckValue>& values = list(3);
  return {values[0].number(), values[1].number(), values[2].number()};
}

std::filesystem::path DeckValue::path() const {
  std::error_code ignored;
  const std::filesystem::path given = text();
  const bool is_only_beside_deck = !text().starts_with("./") && !text().starts_with("../") &&
                                   !exists(given, ignored) && exists(folder / given, ignored);
  return is_in_deck || is_only_beside_deck ? folder / given : given;
}

// Adds the keys of one TOML document, the deck or an override, to the deck.
class TomlDeck::Loader {
 public:
  TomlDeck& deck;
  std::span<const std::string_view> known;
  std::filesystem::path folder;
  std::string source;
  bool is_override;
  bool is_in_deck;

  // `pattern` is `path` with * for the names that the user chooses.
  void load(const toml::table& table, const std::string& path, const std::string& pattern) const {
    for (const auto& [key, node] : table) {
      const std::string typed = path + std::string(key.str());
      const std::string name = usual_name(typed).substr(path.size());
      const std::string place =
          is_override ? source : fmt::format("{}:{}", source, key.source().begin.line);
      const std::string wildcard = pattern + "*";
      const std::string matched = is_known(wildcard) ? wildcard : pattern + name;
      if (!is_known(matched)) refuse(place, path, pattern, name);
      deck.children_[path].try_emplace(name, place);
      const bool wants_table = std::ranges::find(known, matched) == known.end();
      const std::string origin = fmt::format("{}: {}", place, typed);
      if (!is_override && deck.has(path + name))
        throw InputError(origin + " is given twice, under its two names");
      if (matched == "ensemble.vary.*" && node.is_table()) {
        throw InputError(origin + " begins a key, which must be in quotes as a whole");
      }
      if (wants_table != node.is_table()) {
        throw InputError(origin + (wants_table ? " must be a table" : " must not be a table"));
      }
      if (wants_table) {
        load(*node.as_table(), path + name + ".", matched + ".");
      } else {
        deck.entries_[path + name] = {convert(node, origin)};
      }
    }
  }

 private:
  [[nodiscard]] bool is_known(const std::string& pattern) const {
    return std::ranges::any_of(known, [&](std::string_view key) {
      return key == pattern || key.starts_with(pattern + ".");
    });
  }

  [[noreturn]] void refuse(const std::string& place, const std::string& path,
                           const std::string& pattern, const std::string& name) const {
    std::vector<std::string_view> siblings;
    std::string elsewhere;
    std::vector<std::string> longer;  // siblings that end in the name, as a word
    for (std::string_view key : known) {
      if (key.ends_with("." + name)) elsewhere = fmt::format("; did you mean '{}'?", key);
      if (!key.starts_with(pattern)) continue;
      key.remove_prefix(pattern.size());
      if (key.ends_with("_" + lower_case(name))) longer.push_back(quote(path + std::string(key)));
      siblings.push_back(key.substr(0, key.find('.')));
    }
    const std::string nearest = longer.empty()
                                    ? suggestion(lower_case(name), siblings)
                                    : fmt::format("; did you mean {}?", fmt::join(longer, " or "));
    throw InputError(fmt::format("{}: unknown key {}{}", place, quote(path + name),
                                 nearest.empty() ? elsewhere : nearest));
  }

  [[nodiscard]] DeckValue convert(const toml::node& node, const std::string& origin) const {
    DeckValue value{0.0, origin, folder, deck.definitions_, is_override, is_in_deck};
    if (const toml::array* array = node.as_array()) {
      std::vector<DeckValue> items;
      for (const toml::node& item : *array) items.push_back(convert(item, origin));
      value.content = std::move(items);
    } else if (const auto* integer = node.as_integer()) {
      value.content = static_cast<double>(integer->get());
    } else if (const auto* real = node.as_floating_point()) {
      value.content = real->get();
    } else if (const auto* truth = node.as_boolean()) {
      value.content = truth->get();
    } else if (const auto* text = node.as_string()) {
      value.content = text->get();
    } else {
      value.reject("must be a number, text, true, false or a list of those");
    }
    return value;
  }
};

namespace {

std::string as_toml(const DeckValue& value) {
  if (const auto* number = std::get_if<double>(&value.content)) return fmt::format("{}", *number);
  if (const auto* truth = std::get_if<bool>(&value.content)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value.content)) return "\"" + *text + "\"";
  std::string items;
  for (const DeckValue& item : std::get<std::vector<DeckValue>>(value.content))
    items += (items.empty() ? "" : ",") + as_toml(item);
  return "[" + items + "]";
}

bool is_toml_value(const std::string& text) try {
  return !toml::parse("value = " + text).empty();
} catch (const toml::parse_error&) {
  return false;
}

// Puts quotes round what is not TOML, such as .5 or a bare name, also inside a list or a table.
std::string with_quotes(const std::string& value) {
  if (is_toml_value(value)) return value;
  const bool is_table = value.starts_with('{') && value.ends_with('}');
  if (is_table || (value.starts_with('[') && value.ends_with(']'))) {
    std::vector<std::string> items = items_of(value.substr(1, value.size() - 2));
    for (std::string& item : items) {
      const std::size_t key_size = is_table ? item.find('=') + 1 : 0;
      item = item.substr(0, key_size) + with_quotes(trimmed(item.substr(key_size)));
    }
    return fmt::format("{}{}{}", value.front(), fmt::join(items, ","), value.back());
  }
  std::ostringstream quoted;
  quoted << toml::value<std::string>(value);
  return quoted.str();
}

toml::table parse_override(const Override& given, const std::string& source) {
  for (const std::string& text : {given.key, given.value}) {
    require_toml_limits(text, [&](long /*line*/) { return "--set " + quote(given.key); });
  }
  try {
    return toml::parse(given.key + " = " + with_quotes(given.value));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}: {}", source, error.description()));
  }
}

void use_definitions(DeckValue& value, const std::shared_ptr<const Definitions>& definitions) {
  value.definitions = definitions;
  if (auto* items = std::get_if<std::vector<DeckValue>>(&value.content)) {
    for (DeckValue& item : *items) use_definitions(item, definitions);
  }
}

}  // namespace

TomlDeck::TomlDeck(std::string_view text, const std::string& name,
                   std::span<const Override> overrides,
                   std::span<const std::string_view> app_keys) {
  std::vector<std::string_view> known{"ensemble.samples", "ensemble.seed", "ensemble.vary.*"};
  known.insert(known.end(), app_keys.begin(), app_keys.end());
  const std::filesystem::path folder = std::filesystem::path(name).parent_path();
  refuse_utf16(text, name);
  refuse_lone_returns(text, name);
  require_toml_limits(text, [&](long line) { return fmt::format("{}:{}", name, line); });
  try {
    Loader{*this, known, folder, name, false, true}.load(toml::parse(text), "", "");
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  }
  for (const Override& given : overrides) {
    const std::string source = fmt::format("--set {}={}", given.key, given.value);
    Loader{*this, known, folder, source, true, given.is_in_deck}.load(parse_override(given, source),
                                                                      "", "");
  }
  for (const auto& entry : names_below("define")) {
    define(entry.first, take("define." + entry.first)->as_formula());
  }
}

void TomlDeck::add_defaults(TomlDeck defaults, std::span<const std::string> left_out) {
  definitions_->merge(*defaults.definitions_);
  for (const std::string& key : left_out) defaults.entries_.erase(key);
  for (auto& [key, entry] : defaults.entries_) {
    use_definitions(entry.value, definitions_);
    entry.value.is_default = entry.taken = true;
  }
  entries_.merge(defaults.entries_);
}

const DeckValue& TomlDeck::require(const std::string& key, const std::string& place) {
  if (const DeckValue* value = take(key)) return *value;
  throw InputError(fmt::format("{}: {} is missing", place, key));
}

const DeckValue* TomlDeck::take(const std::string& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  found->second.taken = true;
  return &found->second.value;
}

std::pair<const DeckValue*, const DeckValue*> TomlDeck::take_either(const std::string& first,
                                                                    const std::string& second) {
  const DeckValue* a = take(first);
  const DeckValue* b = take(second);
  if (a == nullptr || b == nullptr) return {a, b};
  const auto rank = [](const DeckValue* of) {
    return of->is_default ? 0 : of->is_override ? 2 : 1;
  };
  if (rank(a) == rank(b)) b->reject("cannot be given beside " + first);
  const bool first_wins = rank(a) > rank(b);
  return {first_wins ? a : nullptr, first_wins ? nullptr : b};
}

const std::map<std::string, std::string>& TomlDeck::names_below(const std::string& table) {
  return children_[table + "."];
}

EnsembleRequest TomlDeck::take_ensemble() {
  EnsembleRequest request;
  if (const DeckValue* count = take("ensemble.samples"))
    request.samples = count->whole(1, most_samples);
  if (const DeckValue* seed = take("ensemble.seed"))
    request.seed = seed->whole(0, 1'000'000'000'000);
  for (const auto& [key, place] : names_below("ensemble.vary")) {
    const DeckValue& given = *take("ensemble.vary." + key);
    const bool is_list = std::holds_alternative<std::vector<DeckValue>>(given.content);
    const std::string values = is_list ? as_toml(given) : given.text();
    request.variations.push_back({key, is_list ? values.substr(1, values.size() - 2) : values,
                                  given.origin, given.is_in_deck});
  }
  return request;
}

void TomlDeck::require_all_taken() const {
  for (const auto& [key, entry] : entries_) {
    if (!entry.taken) entry.value.reject("has no effect with the other settings: remove it");
  }
}

}  // namespace tercet

#include "common/run/verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <regex>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"

namespace tercet {
namespace {

using nlohmann::json;

const json rules = json::parse(reference_rules);

std::vector<std::string_view> keys_of(const char* rule) { return rules[rule]; }
bool is_among(const char* rule, const std::string& key) {
  return std::ranges::count(keys_of(rule), key) > 0;
}

json parse_object(const std::filesystem::path& path) {
  const std::string text = read_file(path, rules["most_bytes"]);
  refuse_utf16(text, path.string());
  const auto limit_depth = [&, most = rules["most_levels"].get<int>()](int depth,
                                                                       auto&&... /*rest*/) {
    if (depth <= most) return true;
    throw InputError(fmt::format("{}: this is beyond the limit of {} nested objects and lists",
                                 path.string(), most));
  };
  try {
    json object = json::parse(text, limit_depth);
    if (object.is_object()) return object;
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.ID] cause"
    throw InputError(fmt::format("{}: {}", path.string(), cause.substr(cause.find(' ') + 1)));
  }
  throw InputError(fmt::format("{}: expected a JSON object", path.string()));
}

using Entries = std::vector<std::pair<std::string, json>>;

// Gives nested quantities dotted names. One with its own tolerance is an object with a "value".
void flatten(const std::string& name, const json& entry, Entries& flat) {
  if (!entry.is_object()) {
    flat.emplace_back(name, json{{"value", entry}});
  } else if (entry.empty() || (entry.contains("value") && !entry["value"].is_object())) {
    flat.emplace_back(name, entry);
  } else {
    for (const auto& [key, inner] : entry.items())
      flatten(fmt::format("{}.{}", name, key), inner, flat);
  }
}

// All that is in "results" or beside it, but for the keys that only describe the file or the run.
Entries quantities_in(const json& file) {
  Entries flat;
  for (const auto& [key, entry] : file.items()) {
    if (key == "results" && entry.is_object()) {
      for (const auto& [name, result] : entry.items()) flatten(name, result, flat);
    } else if (!is_among("notes", key) &&
               !(file.contains("schema") && is_among("notes_of_a_report", key))) {
      flatten(key, entry, flat);
    }
  }
  return flat;
}

std::string checksum_in(const json& file, const std::string& name) {
  const json given = file.value("checksum", json());
  if (!file.contains("checksum"))
    throw InputError(name + ": --same-bits needs a checksum, and this file has none");
  const std::string digits = given.is_string() ? lower_case(given.get<std::string>()) : "";
  if (digits.size() == 16 && digits.find_first_not_of("0123456789abcdef") == std::string::npos)
    return digits;
  throw InputError(name + ": 'checksum' must be 16 hexadecimal digits in quotes");
}

// A reference, and the tolerances that it gives a run of some precision.
struct ReferenceFile {
  ReferenceFile(const std::filesystem::path& file, std::string_view run_precision)
      : path(file), content(parse_object(file)), is_report(content.contains("schema")) {
    if (is_report && number("schema", content["schema"]) > report_schema)
      refuse("it is from a later release");
    if (is_report) {
      const json stated = content.value("precision", json("double"));
      if (stated != "double" && stated != "single") refuse("'precision' must be double or single");
      precision = content.value("mixed_precision", json()) == true ? json("mixed") : stated;
    }
    needs_single = precision != run_precision || precision == "mixed";
    if (content.contains("single")) {
      require_keys("single", single.emplace(content["single"]), "keys_of_single");
      const json reason = single->value("reason", json());
      if (!reason.is_string() ||
          reason.get<std::string>().find_first_not_of(" \t\r\n") == std::string::npos)
        refuse("'single' needs a 'reason' for its tolerances");
    } else if (is_report) {
      single.emplace(rules["single_between_runs"]);
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(path.string() + ": " + cause);
  }

  [[nodiscard]] double number(const std::string& key, const json& value) const {
    if (!value.is_number()) refuse(quote(key) + " must be a number");
    return value.get<double>();
  }

  void require_keys(const std::string& name, const json& object, const char* rule) const {
    if (!object.is_object()) refuse(quote(name) + " must be an object");
    for (const auto& [key, ignored] : object.items()) {
      if (is_among(rule, key)) continue;
      refuse(fmt::format("unknown key {} in {}{}", quote(key), quote(name),
                         suggestion(key, keys_of(rule))));
    }
  }

  // A quantity's "abs_tol" or "rel_tol". Those for single are checked even where they do not apply.
  [[nodiscard]] double tolerance(const std::string& name, const json& entry,
                                 const char* key) const {
    const auto given = [&](const json& object, double otherwise) {
      const double value = number(key, object.value(key, json(otherwise)));
      if (value < 0) refuse("a tolerance must not be negative");
      return value;
    };
    const json own = entry.value("single", json::object());
    require_keys(name + ".single", own, "keys_of_single");
    if (entry.contains("single") && !single)
      refuse(quote(name) + " has 'single', so the file needs one too, with the 'reason'");
    const double in_double = given(entry, given(content, rules["default_tolerances"][key]));
    const double in_single = given(own, given(single.value_or(json::object()), 0));
    if (rules["exact"] == name) return needs_single ? given(own, 0) : 0;
    return needs_single ? std::max(in_double, in_single) : in_double;
  }

  std::filesystem::path path;
  json content;
  bool is_report;
  std::string precision = "double";
  bool needs_single = false;  // whether rounding to floats may set the run apart from these values
  std::optional<json> single;
};

// Between precisions, a result is as exact as the largest of its kind, and a share as 1.
void size_by_kind(std::vector<Check>& checks) {
  const std::regex other(rules["not_in_a_kind"].get<std::string>());
  const std::regex share(rules["kinds_that_are_shares"].get<std::string>());
  const auto kind_of = [&](const Check& check) {
    return std::regex_replace(check.name, other, "");
  };
  std::map<std::string, double> sizes;
  for (const Check& check : checks) {
    const std::string kind = kind_of(check);
    sizes[kind] = std::max(
        {sizes[kind], std::abs(check.expected), std::regex_search(kind, share) ? 1.0 : 0.0});
  }
  for (Check& check : checks) {
    check.tolerance += rules["single_between_runs"]["rel_tol"].get<double>() *
                       (sizes[kind_of(check)] - std::abs(check.expected));
  }
}

}  // namespace

bool Check::passed() const {
  return std::abs(value - expected) <= tolerance && bits == expected_bits;
}

std::string Check::describe() const {
  const std::string subject = sample ? fmt::format("sample {}: {}", *sample, name) : name;
  if (!expected_bits.empty())
    return fmt::format("{} is {}, but {} gives {}: the bits differ", subject, bits, source,
                       expected_bits);
  return fmt::format("{} is {}, but {} gives {}: the difference is {:.2g} and the tolerance {:.2g}",
                     subject, value, source, expected, std::abs(value - expected), tolerance);
}

Reference::Reference(const std::filesystem::path& path, std::span<const std::string> results,
                     bool same_bits, std::string_view precision) {
  const ReferenceFile file(path, precision);
  const json& content = file.content;
  suits_precision_ = !file.needs_single || file.single.has_value();

  std::vector<std::string_view> known{"steps", "time"};
  known.insert(known.end(), results.begin(), results.end());
  for (const auto& [name, entry] : quantities_in(content)) {
    if (is_among("notes", name)) file.refuse(quote(name) + " belongs beside 'results', not inside");
    if (std::ranges::count(known, name) == 0) {
      std::ranges::copy(keys_of("notes"), std::back_inserter(known));
      file.refuse(fmt::format("this app has no result {}{}", quote(name), suggestion(name, known)));
    }
    file.require_keys(name, entry, "keys_of_a_quantity");
    // Another device or partition may well need an iteration more.
    if (file.is_report &&
        name.ends_with(rules["ending_not_compared_between_runs"].get<std::string>()))
      continue;
    const double expected = file.number(name, entry.value("value", json()));
    const double tolerance = file.tolerance(name, entry, "abs_tol") +
                             file.tolerance(name, entry, "rel_tol") * std::abs(expected);
    expected_.push_back({name, NAN, expected, tolerance, path.filename().string()});
    const json source = entry.value("source", content.value("source", json()));
    expected_.back().is_regression = lower_case(source.dump()).starts_with("\"regression");
  }
  if (file.is_report && file.needs_single && !content.contains("single")) size_by_kind(expected_);
  if (same_bits && file.precision != precision) {
    file.refuse(
        fmt::format("the bits cannot be the same: it is of {} precision, and this run of {}",
                    file.precision, precision));
  }
  const json bits = file.needs_single ? file.single.value_or(json::object()) : content;
  if (same_bits || (bits.contains("checksum") && !file.is_report && precision != "mixed")) {
    const json needs = content.value("checksum_needs", json::object());
    if (!needs.is_object() || !std::ranges::all_of(needs, &json::is_string))
      file.refuse("'checksum_needs' must be an object of texts, as a report's 'traits' is");
    if (!same_bits) checksum_needs_ = needs.get<Traits>();
    expected_.push_back({.name = "checksum",
                         .source = path.filename().string(),
                         .expected_bits = checksum_in(bits, path.string()),
                         .is_regression = !expected_.empty() && expected_.front().is_regression});
  }
  if (expected_.empty() && suits_precision_) file.refuse("there is no value to compare with");
}

std::optional<std::string> Reference::fit_to(const Traits& traits) {
  for (const auto& [name, value] : checksum_needs_) {
    if (traits.contains(name) && traits.at(name) == value) continue;
    expected_.pop_back();
    return name;
  }
  return std::nullopt;
}

std::vector<Check> Reference::compare(std::span<const Quantity> values,
                                      const std::string& checksum) const {
  std::vector<Check> checks = expected_;
  for (Check& check : checks) {
    if (!check.expected_bits.empty()) check.bits = checksum;
    const auto found = std::ranges::find(values, check.name, &Quantity::name);
    if (found != values.end()) check.value = found->value;
  }
  return checks;
}

}  // namespace tercet

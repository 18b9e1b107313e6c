#include "common/run/verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"

namespace tercet {
namespace {

using nlohmann::json;

json parse_object(const std::filesystem::path& path) {
  constexpr std::size_t longest_file = 16 << 20;
  const std::string text = read_file(path, longest_file);
  refuse_utf16(text, path.string());
  const auto limit_depth = [&](int depth, json::parse_event_t /*event*/, json& /*parsed*/) {
    constexpr int deepest = 32;
    if (depth > deepest) {
      throw InputError(fmt::format("{}: this is beyond the limit of {} nested objects and lists",
                                   path.string(), deepest));
    }
    return true;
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

constexpr auto note_keys =
    std::to_array<std::string_view>({"source", "rel_tol", "abs_tol", "measured_spread", "per_copy",
                                     "checksum", "app", "version", "deck"});

// With the notes, "steps", "time" and "results", these are all the keys of a run report.
constexpr auto report_keys = std::to_array<std::string_view>(
    {"schema",     "backend",       "device",  "driver",       "ranks",         "threads",
     "first_step", "steps_taken",   "work",    "step_seconds", "setup_seconds", "verdict",
     "checks",     "communication", "build",   "samples",      "statistics",    "rates",
     "kernels",    "per_rank",      "burn_in", "findings"});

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
    } else if (std::ranges::count(note_keys, key) == 0 &&
               (!file.contains("schema") || std::ranges::count(report_keys, key) == 0)) {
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

Verdict verdict_of(std::span<const Check> checks) {
  if (checks.empty()) return Verdict::unchecked;
  return std::ranges::all_of(checks, &Check::passed) ? Verdict::passed : Verdict::failed;
}

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::unchecked) return "unchecked";
  return verdict == Verdict::passed ? "passed" : "failed";
}

Reference::Reference(const std::filesystem::path& path, std::span<const std::string> results,
                     bool same_bits) {
  const json file = parse_object(path);
  const auto number = [&](const std::string& key, const json& value) {
    if (value.is_number()) return value.get<double>();
    throw InputError(fmt::format("{}: {} must be a number", path.string(), quote(key)));
  };
  const auto tolerance_in = [&](const json& entry, const char* key, double otherwise) {
    const double value = number(key, entry.value(key, file.value(key, json(otherwise))));
    if (value >= 0) return value;
    throw InputError(fmt::format("{}: a tolerance must not be negative", path.string()));
  };

  std::vector<std::string_view> known{"steps", "time"};
  known.insert(known.end(), results.begin(), results.end());
  for (const auto& [name, entry] : quantities_in(file)) {
    if (std::ranges::find(known, name) == known.end()) {
      if (std::ranges::count(note_keys, name) > 0) {
        throw InputError(
            fmt::format("{}: {} belongs beside 'results', not inside", path.string(), quote(name)));
      }
      known.insert(known.end(), note_keys.begin(), note_keys.end());
      throw InputError(fmt::format("{}: this app has no result {}{}", path.string(), quote(name),
                                   suggestion(name, known)));
    }
    for (const auto& [key, ignored] : entry.items()) {
      if (key == "value" || key == "rel_tol" || key == "abs_tol" || key == "source") continue;
      throw InputError(fmt::format("{}: unknown key {} in {}{}", path.string(), quote(key),
                                   quote(name), suggestion(key, std::span(note_keys).first(3))));
    }
    // Another device or partition may well need an iteration more.
    if (file.contains("schema") && name.ends_with("iterations")) continue;
    const double expected = number(name, entry.value("value", json()));
    const double tolerance = tolerance_in(entry, "abs_tol", 0) +
                             tolerance_in(entry, "rel_tol", 1e-10) * std::abs(expected);
    expected_.push_back(
        {name, NAN, expected, name == "steps" ? 0 : tolerance, path.filename().string()});
    const json source = entry.value("source", file.value("source", json()));
    expected_.back().is_regression = lower_case(source.dump()).starts_with("\"regression");
  }
  if (same_bits || (file.contains("checksum") && !file.contains("schema"))) {
    expected_.push_back({.name = "checksum",
                         .source = path.filename().string(),
                         .expected_bits = checksum_in(file, path.string()),
                         .is_regression = !expected_.empty() && expected_.front().is_regression});
  }
  if (expected_.empty()) {
    throw InputError(fmt::format("{}: there is no value to compare with", path.string()));
  }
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

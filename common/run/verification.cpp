#include "common/run/verification.h"

#include <fmt/core.h>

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
  try {
    json object = json::parse(read_file(path, longest_file));
    if (object.is_object()) return object;
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.ID] cause"
    throw InputError(fmt::format("{}: {}", path.string(), cause.substr(cause.find(' ') + 1)));
  }
  throw InputError(fmt::format("{}: expected a JSON object", path.string()));
}

// The quantities of a run report, or all keys of a reference file but those that describe it.
json quantities_in(json file) {
  if (file.contains("results") && file["results"].is_object()) {
    json quantities = file["results"];
    for (const char* key : {"steps", "time"}) {
      if (file.contains(key)) quantities[key] = file[key];
    }
    return quantities;
  }
  for (const char* key : {"source", "rel_tol", "abs_tol", "measured_spread", "per_copy"})
    file.erase(key);
  return file;
}

// Gives nested quantities dotted names. One with its own tolerance is an object with a "value".
void flatten(const json& group, const std::string& prefix, json& flat) {
  for (const auto& [name, entry] : group.items()) {
    if (!entry.is_object()) {
      flat[prefix + name] = {{"value", entry}};
    } else if (entry.contains("value") && !entry["value"].is_object()) {
      flat[prefix + name] = entry;
    } else {
      flatten(entry, prefix + name + ".", flat);
    }
  }
}

}  // namespace

bool Check::passed() const { return std::abs(value - expected) <= tolerance; }

std::string Check::describe() const {
  return fmt::format("{} is {}, but {} gives {}: the difference is {:.2g} and the tolerance {:.2g}",
                     name, value, source, expected, std::abs(value - expected), tolerance);
}

Verdict verdict_of(std::span<const Check> checks) {
  if (checks.empty()) return Verdict::unchecked;
  return std::ranges::all_of(checks, &Check::passed) ? Verdict::passed : Verdict::failed;
}

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::unchecked) return "unchecked";
  return verdict == Verdict::passed ? "passed" : "failed";
}

Reference::Reference(const std::filesystem::path& path, std::span<const std::string> results) {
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
  json quantities = json::object();
  flatten(quantities_in(file), "", quantities);
  for (const auto& [name, entry] : quantities.items()) {
    if (std::ranges::find(known, name) == known.end()) {
      throw InputError(fmt::format("{}: this app has no result {}{}", path.string(), quote(name),
                                   suggestion(name, known)));
    }
    for (const auto& [key, ignored] : entry.items()) {
      if (key == "value" || key == "rel_tol" || key == "abs_tol" || key == "source") continue;
      throw InputError(
          fmt::format("{}: unknown key {} in {}", path.string(), quote(key), quote(name)));
    }
    const double expected = number(name, entry["value"]);
    const double tolerance = tolerance_in(entry, "abs_tol", 0) +
                             tolerance_in(entry, "rel_tol", 1e-10) * std::abs(expected);
    expected_.push_back(
        {name, NAN, expected, name == "steps" ? 0 : tolerance, path.filename().string()});
  }
  if (expected_.empty()) {
    throw InputError(fmt::format("{}: there is no value to compare with", path.string()));
  }
}

std::vector<Check> Reference::compare(std::span<const Quantity> values) const {
  std::vector<Check> checks = expected_;
  for (Check& check : checks) {
    const auto found = std::ranges::find(values, check.name, &Quantity::name);
    if (found != values.end()) check.value = found->value;
  }
  return checks;
}

}  // namespace tercet

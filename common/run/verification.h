// Comparing a run's results with reference values.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {

inline constexpr int report_schema = 2;

// The text of scripts/tercet/reference_rules.json, which the Python tools read too.
extern const char* const reference_rules;

// What a run's bits may depend on beside its deck and release, by name. See fit_reference().
using Traits = std::map<std::string, std::string>;

struct Quantity {
  std::string name;
  double value = 0;
};

// One quantity beside the value that it should have.
struct Check {
  std::string name;
  double value = 0;
  double expected = 0;
  double tolerance = 0;  // on the difference
  std::string source;
  std::optional<std::size_t> sample;  // of an ensemble
  std::string bits, expected_bits;    // for a checksum, in place of the numbers
  bool is_regression = false;         // the expected value was made by our own code

  // A NaN fails.
  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string describe() const;
};

class Reference {
 public:
  // Reads a reference file or a run report, which may give "steps", "time", "checksum" and any of
  // `results`. A report's checksum counts only with `same_bits`. The run's `precision` is "double",
  // "single" or "mixed". Throws InputError.
  Reference(const std::filesystem::path& path, std::span<const std::string> results,
            bool same_bits = false, std::string_view precision = "double");

  // False if the run needs tolerances for single precision, and the file has none.
  [[nodiscard]] bool suits_precision() const { return suits_precision_; }

  // Drops the checksum unless the run has the traits that it needs, and returns one that it lacks.
  std::optional<std::string> fit_to(const Traits& traits);

  // Empty if there is none.
  [[nodiscard]] std::string checksum() const {
    return expected_.empty() ? "" : expected_.back().expected_bits;
  }

  // `values` must hold every name that the constructor allowed.
  [[nodiscard]] std::vector<Check> compare(std::span<const Quantity> values,
                                           const std::string& checksum = "") const;

 private:
  std::vector<Check> expected_;  // with any checksum last
  Traits checksum_needs_;
  bool suits_precision_ = true;
};

}  // namespace tercet

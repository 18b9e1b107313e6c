// Comparing a run's results with reference values.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {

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

  // A NaN fails.
  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string describe() const;
};

enum class Verdict { unchecked, passed, failed };

Verdict verdict_of(std::span<const Check> checks);
std::string_view verdict_name(Verdict verdict);

class Reference {
 public:
  // Reads a reference file or a run report, which may give "steps", "time" and any of `results`.
  // Throws InputError.
  Reference(const std::filesystem::path& path, std::span<const std::string> results);

  // `values` must hold every name that the constructor allowed.
  [[nodiscard]] std::vector<Check> compare(std::span<const Quantity> values) const;

 private:
  std::vector<Check> expected_;
};

}  // namespace tercet

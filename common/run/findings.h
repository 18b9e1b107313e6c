// What a run finds out about its own answer or its speed. docs/findings.md lists the codes.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace tercet {

// A warning leaves the answer right. Where it would be wrong, the run is refused if it has not yet
// begun, and otherwise ends as failed.
enum class Severity { warning, wrong };

struct Finding {
  Severity severity;
  std::string code;
  std::string text;
  std::optional<std::size_t> sample;  // of an ensemble
  bool is_allowed = false;            // by --allow

  [[nodiscard]] bool fails() const { return severity == Severity::wrong && !is_allowed; }
};

inline Finding warning(std::string code, std::string text) {
  return {Severity::warning, std::move(code), std::move(text)};
}

inline Finding wrong(std::string code, std::string text) {
  return {Severity::wrong, std::move(code), std::move(text)};
}

// Otherwise a warning.
inline Finding wrong_if(bool is_wrong, std::string code, std::string text) {
  return {is_wrong ? Severity::wrong : Severity::warning, std::move(code), std::move(text)};
}

}  // namespace tercet

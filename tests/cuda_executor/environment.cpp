#include "tests/cuda_executor/environment.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tercet::executor {

void stop_with(std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "cuda executor: {}\n", message);
  std::_Exit(fault_status);  // destructors would wait for the device again
}

std::uint64_t setting(const char* name, std::uint64_t if_unset) {
  const char* text = std::getenv(name);
  if (text == nullptr) return if_unset;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
  if (error != std::errc() || *end != '\0') stop("{} must be a whole number, not '{}'", name, text);
  return value;
}

std::uint64_t rank() { return setting("PMIX_RANK", setting("PMI_RANK")); }

void trace(std::string_view line) {
  const char* stem = std::getenv("TERCET_EXECUTOR_TRACE");
  if (stem == nullptr) return;
  const std::string path = fmt::format("{}.{}", stem, rank());
  std::FILE* file = std::fopen(path.c_str(), "a");
  if (file == nullptr) stop("cannot write the trace {}", path);
  fmt::print(file, "{}\n", line);
  std::fclose(file);
}

}  // namespace tercet::executor

#include "common/io/outputs.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include "common/base/error.h"
#include "common/base/files.h"

namespace tercet {

namespace fs = std::filesystem;

fs::path landing_place(const fs::path& path) {
  std::error_code ignored;
  const fs::path target =
      is_symlink(path, ignored) ? path.parent_path() / read_symlink(path, ignored) : path;
  return weakly_canonical(absolute(target, ignored), ignored);
}

bool Output::covers(const fs::path& file) const {
  std::error_code absent;
  if (!is_written || is_other(file, absent)) return false;  // /dev/null may serve twice
  const fs::path place = landing_place(path), other = landing_place(file);
  if (pattern.empty()) {
    return (place == other && !place.empty()) || equivalent(path, file, absent);
  }
  const fs::path below = other.lexically_relative(place);
  return fnmatch(pattern.c_str(), below.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
}

std::vector<fs::path> Output::files() const {
  std::vector<fs::path> found;
  for (const fs::path& file : pattern.empty() ? std::vector{path} : files_matching(path, pattern)) {
    if (std::error_code absent; is_regular_file(file, absent)) found.push_back(landing_place(file));
  }
  return found;
}

void require_apart(std::span<const Output> outputs, std::span<const fs::path> inputs) {
  for (const Output& output : outputs) {
    const std::string name =
        (output.pattern.empty() ? output.path : output.path / output.pattern).string();
    for (const fs::path& input : inputs) {
      if (!output.covers(input)) continue;
      throw InputError(
          fmt::format("the output {} would overwrite the input {}: move or rename one of them",
                      name, input.string()));
    }
    for (const Output& other : outputs) {
      if (&other == &output || !other.is_written || !other.pattern.empty()) continue;
      if (!output.covers(other.path)) continue;
      throw InputError(fmt::format("the output {} would overwrite the output {}: rename one",
                                   other.path.string(), name));
    }
  }
}

}  // namespace tercet

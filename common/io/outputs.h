// The files that a run may write, and keeping them apart from its inputs and from each other.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tercet {

// Where a write to `path` would land, even through a link to a file that does not exist yet.
std::filesystem::path landing_place(const std::filesystem::path& path);

// One file, or with a pattern the files below a folder that match it as in a shell.
struct Output {
  std::filesystem::path path;
  std::string pattern;
  bool is_written = true;  // otherwise only a run with other settings writes it

  // Whether this run could write to that file.
  [[nodiscard]] bool covers(const std::filesystem::path& file) const;

  // The landing places of those that exist, and are no device or folder.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

// Throws InputError if an output would replace one of the inputs, or another output.
void require_apart(std::span<const Output> outputs, std::span<const std::filesystem::path> inputs);

}  // namespace tercet

// Running programs as a user does, in a folder of their own.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::testing {

// The environment before MPI or OpenCL added to it. main() calls this first.
const std::vector<std::string>& starting_environment();

// These are quoted for the shell.
std::string program(std::string_view name);
std::string shipped_deck(std::string_view name);

std::filesystem::path data_folder();

// The launcher and its options, or nothing in a build without MPI.
std::string mpirun(int ranks);

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A JSON file as a map from "/key/subkey" to the value's text, without a string's quotes.
class FlatJson : public std::map<std::string, std::string> {
 public:
  explicit FlatJson(const std::string& text);
  [[nodiscard]] double number(const std::string& path) const { return std::stod(at(path)); }
};

class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Runs a shell command here, with one thread unless it says otherwise.
  [[nodiscard]] Outcome run(const std::string& command) const;

  // Runs an app, which must succeed, and returns its report.
  [[nodiscard]] FlatJson report_of(const std::string& command) const;

  [[nodiscard]] bool has_program(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

int count_occurrences(std::string_view text, std::string_view part);

}  // namespace tercet::testing

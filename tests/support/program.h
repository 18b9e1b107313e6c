// Running programs as a user does, in a folder of their own.
#pragma once

#include <cstdint>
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

// A program that starts quickly inherits the test program's peak of memory.
enum class Spawn : std::uint8_t { quickly, to_measure_memory };

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
  double peak_bytes = 0;  // the resident memory of the largest process
};

// A JSON file as a map from "/key/subkey" to the value's text, without a string's quotes.
class FlatJson : public std::map<std::string, std::string> {
 public:
  explicit FlatJson(const std::string& text);
  [[nodiscard]] double number(const std::string& path) const { return std::stod(at(path)); }

  // By the name that the program prints, such as "faces.wall.area".
  [[nodiscard]] double result(const std::string& name) const;
};

class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Runs a shell command here, with one thread unless it says otherwise.
  [[nodiscard]] Outcome run(const std::string& command, Spawn start = Spawn::quickly) const;

  // Runs an app, which must succeed, and returns its report.
  [[nodiscard]] FlatJson report_of(const std::string& command) const;

  // Runs an app on an Oclgrind device in each rank. The test fails if that finds a fault.
  [[nodiscard]] FlatJson report_under_oclgrind(const std::string& command, int ranks = 2) const;
  [[nodiscard]] bool has_oclgrind() const;

  // A CSV file of numbers, by column. An empty cell is a NaN.
  [[nodiscard]] std::map<std::string, std::vector<double>> table(const std::string& name) const;

  // The test fails unless the command ends with this status, and says this once.
  void expect_failure(const std::string& command, int status, const std::string& message) const;

  // The same for a command that must succeed, and warn.
  void expect_warning(const std::string& command, const std::string& message) const {
    expect_failure(command, 0, message);
  }

  // The test fails unless the command succeeds without a warning.
  void expect_no_warning(const std::string& command) const;

  [[nodiscard]] bool has_program(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

// The test fails unless the checksum, the time and all results have the same bits.
void expect_same_answer(const FlatJson& report, const FlatJson& expected);

// The test fails unless all results agree to 1e-11, as BDF's must between a CPU and a GPU.
void expect_close(const FlatJson& report, const FlatJson& expected);

int count_occurrences(std::string_view text, std::string_view part);

}  // namespace tercet::testing

#include "tests/support/program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <malloc.h>
#include <omp.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "common/base/files.h"

namespace tercet::testing {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::string for_shell(const fs::path& path) {
  std::string text = "'";
  for (const char letter : path.string()) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

}  // namespace

const std::vector<std::string>& starting_environment() {
  static const std::vector<std::string> variables = [] {
    std::vector<std::string> copy;
    for (char** variable = environ; *variable != nullptr; ++variable) {
      // Tests that start this program again need all the tests that they name, and not a shard.
      if (!std::string_view(*variable).starts_with("GTEST_")) copy.emplace_back(*variable);
    }
    return copy;
  }();
  return variables;
}

fs::path data_folder() { return program_folder().parent_path() / "share/tercet"; }

std::string program(std::string_view name) { return for_shell(program_folder() / name) + " "; }

std::string shipped_deck(std::string_view name) {
  return for_shell(data_folder() / "inputs" / name) + " ";
}

std::string mpirun([[maybe_unused]] int ranks) {
#ifdef TERCET_MPIRUN
  // Ranks that must share cores take half the time on one, where none spins for another core's.
  const bool is_crowded = ranks > std::max(2, omp_get_num_procs());
  // Open MPI's consent to root, to more ranks than cores, and to threads that may move. Jobs that
  // start together race for a temporary folder that they share.
  return fmt::format(
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 "
      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 "
      "OMPI_MCA_pml=ob1 OMPI_MCA_btl=^ofi,openib,uct OMPI_MCA_odls_base_sigkill_timeout=0 "
      "OMPI_MCA_orte_top_session_dir=/tmp/ompi.$$ {}{} --bind-to none -n {} ",
      is_crowded ? fmt::format("taskset -c {} ", sched_getcpu()) : "", for_shell(TERCET_MPIRUN),
      ranks);
#else
  return "";
#endif
}

FlatJson::FlatJson(const std::string& text) {
  const nlohmann::json flat = nlohmann::json::parse(text).flatten();
  for (const auto& [path, value] : flat.items()) {
    emplace(path, value.is_string() ? value.get<std::string>() : value.dump());
  }
}

double FlatJson::result(const std::string& name) const {
  for (const auto& [path, value] : *this) {
    std::string dotted = path;
    std::ranges::replace(dotted, '/', '.');
    if (dotted == ".results." + name) return std::stod(value);
  }
  throw std::out_of_range("the report has no result " + name);
}

Workspace::Workspace() {
  std::string pattern = (fs::temp_directory_path() / "tercet-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Outcome Workspace::run(const std::string& command, Spawn start) const {
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  std::string script = fmt::format(
      "cd {} && export OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive && ({}) </dev/null >.out 2>.err",
      for_shell(folder_), command);
  const std::array<char*, 4> arguments{shell.data(), flag.data(), script.data(), nullptr};
  std::vector<std::string> variables = starting_environment();
  std::vector<char*> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), [](auto& text) { return text.data(); });
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (start == Spawn::quickly) {
    posix_spawn(&child, shell.c_str(), nullptr, nullptr, arguments.data(), environment.data());
  } else {
    malloc_trim(0);
    child = fork();
    if (child == 0) _exit(execve(shell.c_str(), arguments.data(), environment.data()));
  }
  if (child <= 0 || wait4(child, &status, 0, &usage) != child)
    throw std::runtime_error("cannot run " + command);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err"),
          1024 * static_cast<double>(usage.ru_maxrss)};
}

FlatJson Workspace::report_of(const std::string& command) const {
  fs::remove(folder_ / "report.json");
  const Outcome outcome = run(command + " --json report.json");
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.out << outcome.err;
  return FlatJson(read("report.json"));
}

void Workspace::expect_no_warning(const std::string& command) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << outcome.err;
  // Tests start more ranks than a small machine has cores, take only a few steps, and open hydro's
  // walls.
  const int of_the_test = count_occurrences(outcome.err, " share core ") +
                          count_occurrences(outcome.err, "inside its ramp") +
                          count_occurrences(outcome.err, "[drift, allowed]");
  EXPECT_EQ(count_occurrences(outcome.err, "warning"), of_the_test) << command << outcome.err;
}

bool Workspace::has_program(const std::string& name) const {
  return run("command -v " + name).status == 0;
}

bool Workspace::exists(const std::string& name) const { return fs::exists(folder_ / name); }

std::string Workspace::read(const std::string& name) const {
  return read_file(folder_ / name, std::size_t{1} << 28);
}

void Workspace::write(const std::string& name, std::string_view text) const {
  write_file(folder_ / name, text);
}

// Oclgrind exits with 0 whatever it finds, so its log must be empty. Misuse of the API is not
// logged, but printed.
FlatJson Workspace::report_under_oclgrind(const std::string& command, int ranks) const {
  write("grind",
        "exec oclgrind --data-races --uniform-writes --check-api --compute-units 2 "
        "--log found.$$ \"$@\"");
  FlatJson report = report_of(mpirun(ranks) + "sh grind " + command + " --backend opencl");
  EXPECT_THAT(read(".err"), ::testing::Not(::testing::HasSubstr("OpenCL runtime error")));
  EXPECT_THAT(report.at("/device"), ::testing::HasSubstr("Oclgrind"));
  EXPECT_EQ(run("cat found.*").out, "");
  return report;
}

bool Workspace::has_oclgrind() const {
  const std::string devices = run(program("tercet-hydro") + "--list-devices").out;
  return has_program("oclgrind") && count_occurrences(devices, "opencl none: this build") == 0;
}

std::map<std::string, std::vector<double>> Workspace::table(const std::string& name) const {
  std::map<std::string, std::vector<double>> columns;
  std::vector<std::string> names;
  std::istringstream lines(read(name));
  for (std::string line; std::getline(lines, line);) {
    const bool is_header = names.empty();
    std::istringstream cells(line + ",");
    std::size_t column = 0;
    for (std::string cell; std::getline(cells, cell, ','); ++column) {
      if (is_header) {
        names.push_back(cell);
      } else {
        columns[names.at(column)].push_back(cell.empty() ? NAN
                                                         : std::strtod(cell.c_str(), nullptr));
      }
    }
  }
  return columns;
}

void Workspace::expect_failure(const std::string& command, int status,
                               const std::string& message) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, status) << command << "\n" << outcome.err;
  EXPECT_EQ(count_occurrences(outcome.err, message), 1) << message << " in " << outcome.err;
}

void expect_same_answer(const FlatJson& report, const FlatJson& expected) {
  for (const auto& [key, value] : expected) {
    if (key == "/checksum" || key == "/time" || key.starts_with("/results/")) {
      EXPECT_EQ(report.at(key), value) << key;
    }
  }
}

void expect_close(const FlatJson& report, const FlatJson& expected) {
  for (const auto& [key, value] : expected) {
    if (key.starts_with("/results/")) {
      EXPECT_NEAR(report.number(key), std::stod(value), 1e-11 * std::abs(std::stod(value))) << key;
    }
  }
}

int count_occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace tercet::testing

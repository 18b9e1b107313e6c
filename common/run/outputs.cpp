#include "common/run/outputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "common/base/files.h"
#include "common/io/draft.h"

namespace tercet {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".tercet.lock";

// Where a write to `path` would land, even through a link to a file that does not exist yet.
fs::path landing_place(const fs::path& path) {
  std::error_code ignored;
  const fs::path target =
      is_symlink(path, ignored) ? path.parent_path() / read_symlink(path, ignored) : path;
  return weakly_canonical(absolute(target, ignored), ignored);
}

bool covers(const Output& output, const fs::path& file) {
  std::error_code absent;
  if (!output.is_written || is_other(file, absent)) return false;  // /dev/null may serve twice
  const fs::path place = landing_place(output.path), other = landing_place(file);
  if (output.pattern.empty()) {
    return (place == other && !place.empty()) || equivalent(output.path, file, absent);
  }
  const fs::path below = other.lexically_relative(place);
  return fnmatch(output.pattern.c_str(), below.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
}

// Those that exist.
std::vector<fs::path> files_of(const Output& output) {
  if (!output.pattern.empty()) return files_matching(output.path, output.pattern);
  std::error_code absent;
  return exists(output.path, absent) ? std::vector{output.path} : std::vector<fs::path>{};
}

// Whether the file is a report that no option names as an input.
bool is_spent_report(const fs::path& path, const Options& options) {
  if (std::error_code absent; !is_regular_file(path, absent)) return false;
  if (options.reference && covers({path}, *options.reference)) return false;
  std::string brace, key;
  std::ifstream(path) >> brace >> key;
  return brace == "{" && key == R"("schema":)";
}

fs::path previous(fs::path report) { return report += ".previous"; }

}  // namespace

void require_apart(std::span<const Output> outputs, std::span<const fs::path> inputs) {
  for (const Output& output : outputs) {
    const std::string name =
        (output.pattern.empty() ? output.path : output.path / output.pattern).string();
    for (const fs::path& input : inputs) {
      if (!covers(output, input)) continue;
      throw InputError(
          fmt::format("the output {} would overwrite the input {}: move or rename one of them",
                      name, input.string()));
    }
    for (const Output& other : outputs) {
      if (&other == &output || !other.is_written || !other.pattern.empty()) continue;
      if (!covers(output, other.path)) continue;
      throw InputError(fmt::format("the output {} would overwrite the output {}: rename one",
                                   other.path.string(), name));
    }
  }
}

void set_earlier_report_aside(const Options& options) {
  if (!options.report || options.check || !is_spent_report(*options.report, options)) return;
  const fs::path report = landing_place(*options.report), aside = previous(report);
  std::error_code ignored;  // a report that cannot be moved is about to fail as unwritable
  if (exists(aside, ignored) && !is_spent_report(aside, options)) {
    fs::remove(report, ignored);
  } else {
    fs::rename(report, aside, ignored);
  }
}

void write_report(const Options& options, const std::string& json) {
  if (!options.report) return;
  write_file(*options.report, json);
  const fs::path aside = previous(landing_place(*options.report));
  if (std::error_code ignored; is_spent_report(aside, options)) fs::remove(aside, ignored);
}

void tidy_up(std::span<const Output> outputs, Console& console) {
  const auto is_left = [&](const fs::path& file) {
    return std::ranges::none_of(outputs,
                                [&](const Output& output) { return covers(output, file); });
  };
  for (const Output& output : outputs) {
    if (!output.is_written) {
      const std::vector<fs::path> files = files_of(output);
      const auto left = std::ranges::find_if(files, is_left);
      if (left == files.end()) continue;
      console.warn(
          fmt::format("{} is of an earlier run, and this one does not replace it", left->string()));
    } else if (!output.pattern.empty()) {
      std::ranges::for_each(files_matching(output.path, output.pattern + Draft::suffix_pattern),
                            remove_file);
    }
  }
}

void warn_of_splicing(const Options& options, std::span<const Output> outputs,
                      const fs::path& checkpoint, Console& console) {
  std::error_code absent;
  const fs::path from = options.restart.value_or(checkpoint);
  if (equivalent(landing_place(from).parent_path(), options.output_dir, absent)) return;
  const auto is_there = [](const Output& output) {
    return output.is_written && !files_of(output).empty();
  };
  if (!exists(checkpoint, absent) && std::ranges::none_of(outputs, is_there)) return;
  console.warn(
      fmt::format("{} already holds output, which this run continues or replaces. If that is not "
                  "of the run that wrote {}, give another --output-dir",
                  options.output_dir.string(), from.string()));
}

FolderClaim::FolderClaim(const fs::path& folder, const Communicator& world, Console& console)
    : folder_(folder) {
  world.together([&] {
    if (!world.is_root()) return;
    std::error_code error;
    create_directories(folder, error);  // the first write reports a failure
    for (int number = 2; !try_to_lock();) {
      do {
        folder_ = folder / fmt::format("run-{}", number++);
      } while (mkdir(folder_.c_str(), 0777) != 0 && errno == EEXIST);
    }
  });
  folder_ = world.broadcast(folder_);
  if (folder_ == folder) return;
  console.warn(fmt::format("another run is writing to {}, so this one writes to {}",
                           folder.string(), folder_.string()));
}

// False only if another run has the lock. Where a file system has none, runs go on without.
bool FolderClaim::try_to_lock() {
  const fs::path path = folder_ / lock_name;
  for (;;) {
    lock_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ < 0) return true;
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return true;
      close(std::exchange(lock_, -1));
      return false;
    }
    // The last holder may have removed the file since it was opened.
    struct stat opened{}, named{};
    if (fstat(lock_, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino)
      return true;
    close(lock_);
  }
}

FolderClaim::~FolderClaim() {
  if (lock_ < 0) return;
  unlink((folder_ / lock_name).c_str());
  close(lock_);
}

}  // namespace tercet

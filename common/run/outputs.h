// Keeping a run's files apart from its inputs, from each other, and from those of other runs.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/base/communicator.h"
#include "common/run/console.h"
#include "common/run/options.h"

namespace tercet {

// One file, or with a pattern the files below a folder that match it as in a shell.
struct Output {
  std::filesystem::path path;
  std::string pattern;
  bool is_written = true;  // otherwise only a run with other settings writes it
};

// Throws InputError if an output would replace one of the inputs, or another output.
void require_apart(std::span<const Output> outputs, std::span<const std::filesystem::path> inputs);

// Renames the report that --json would replace to NAME.previous, so that its verdict cannot pass
// for that of a run that fails. Anything but a report stays, and so does an input.
void set_earlier_report_aside(const Options& options);

// Writes the report, and removes the one that was set aside.
void write_report(const Options& options, const std::string& json);

// Removes the drafts that a killed run left, and warns of what an earlier run wrote and this will
// not replace. Only the run that holds the folder may call it.
void tidy_up(std::span<const Output> outputs, Console& console);

// Warns if a restart from elsewhere finds `outputs` or a `checkpoint` in its folder.
void warn_of_splicing(const Options& options, std::span<const Output> outputs,
                      const std::filesystem::path& checkpoint, Console& console);

// Holds a folder for one run, until this is destroyed or the process ends.
class FolderClaim {
 public:
  // If another run holds the folder, this warns and takes a new subfolder. Collective.
  FolderClaim(const std::filesystem::path& folder, const Communicator& world, Console& console);
  ~FolderClaim();
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  bool try_to_lock();

  std::filesystem::path folder_;
  int lock_ = -1;  // on the root rank
};

}  // namespace tercet

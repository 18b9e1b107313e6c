// A file that is written beside its final place, so that a reader, or a run that was killed, finds
// either the old one or the whole new one.
#pragma once

#include <filesystem>
#include <string_view>

#include "common/base/types.h"

namespace tercet {

// Each call throws RunError with the final path and the cause.
class Draft {
 public:
  // Starts PATH.RANDOM.partial, and its folder if need be. A name is never used twice, since
  // another node of a network file system may still take it for the earlier file.
  explicit Draft(const std::filesystem::path& path, std::string_view contents = "");
  // Removes a draft that was not published.
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  // After a file's name, this matches its drafts.
  static constexpr const char* suffix_pattern = "*.partial";

  [[nodiscard]] const std::filesystem::path& place() const { return place_; }

  // Claims disk space for a file of this size, where the file system can.
  void reserve(Index bytes) const;
  // Syncs the draft, and renames it over the old file.
  void publish();

 private:
  Draft(std::filesystem::path path, std::filesystem::path place, int flags);

  std::filesystem::path path_;
  std::filesystem::path place_;
  int descriptor_;
  bool is_published_ = false;
};

// Waits until this node's writes to a file are on the disk. Throws RunError.
void sync_file(const std::filesystem::path& path);

// Replaces a file's end, from `offset` on, with a longer text. That is one write, into space that
// is claimed first, so neither a kill nor a full disk tears the file. Throws RunError.
void replace_end(const std::filesystem::path& path, Index offset, std::string_view text);

// Removes what killed runs left of the files that match a pattern.
void remove_drafts(const std::filesystem::path& folder, const std::string& pattern);

}  // namespace tercet

// A file that is written beside its final place, so that a reader, or a run that was killed, finds
// either the old one or the whole new one.
#pragma once

#include <filesystem>
#include <string_view>

#include "common/device/language/types.h"

namespace tercet {

// Each call throws RunError with the final path and the cause.
class Draft {
 public:
  // Starts PATH.partial, and its folder if need be.
  Draft(std::filesystem::path path, std::string_view contents);
  // Joins the draft that another rank has started.
  explicit Draft(std::filesystem::path path);
  // Removes a draft that was not published.
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  static std::filesystem::path place_for(std::filesystem::path path);

  // Claims disk space for a file of this size, where the file system can.
  void reserve(Index bytes) const;
  // Waits until this node's writes are on the disk.
  void sync() const;
  // Syncs the draft, and renames it over the old file.
  void publish();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool published_ = false;
};

}  // namespace tercet

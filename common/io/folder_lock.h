// Holds a folder for one run, until this is destroyed or the process ends.
#pragma once

#include <filesystem>

namespace tercet {

class FolderLock {
 public:
  // Creates the folder. If another run holds it, this takes a new subfolder, such as run-2.
  explicit FolderLock(const std::filesystem::path& wanted);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  static constexpr const char* file_name = ".tercet.lock";

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  bool try_to_lock();

  std::filesystem::path folder_;
  int descriptor_ = -1;
};

}  // namespace tercet

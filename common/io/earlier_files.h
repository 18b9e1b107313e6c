// What earlier runs left in an output folder. It waits in a new subfolder, earlier-N, until the run
// that replaces it has a whole result. Each call throws RunError.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "common/io/outputs.h"

namespace tercet {

class EarlierFiles {
 public:
  explicit EarlierFiles(const std::filesystem::path& folder);

  // If `subfolder` is a link, the files beyond it stay on their own file system, and earlier-N gets
  // a link to where they wait.
  void follow_link(const std::filesystem::path& subfolder);

  // Moves a file aside. If `is_replaced`, discard() removes it. Returns its new place.
  std::filesystem::path move(const std::filesystem::path& file, bool is_replaced);

  // Keeps a copy of a file that stays, and that discard() removes. A file that is only ever
  // replaced whole needs no more than a hard link.
  void copy(const std::filesystem::path& file, bool may_link);

  // For a run that has not begun: puts all back.
  void restore() noexcept;

  void discard() noexcept;

 private:
  struct Kept {
    std::filesystem::path home, place;
    bool is_replaced;
  };

  struct Link {
    std::filesystem::path name, aside;  // in our subfolder, and the folder that it points to
  };

  [[nodiscard]] std::filesystem::path place_for(const std::filesystem::path& file) const;
  void remove_empty_folders(const std::filesystem::path& file) const;

  std::filesystem::path folder_, subfolder_;
  std::vector<Kept> kept_;
  std::map<std::filesystem::path, Link> links_;  // by the target of the user's link
};

}  // namespace tercet

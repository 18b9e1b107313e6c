// What earlier runs left in an output folder. It waits in a new subfolder, earlier-N, until the run
// that replaces it has a whole result. Each call throws RunError.
#pragma once

#include <filesystem>
#include <vector>

#include "common/io/outputs.h"

namespace tercet {

class EarlierFiles {
 public:
  explicit EarlierFiles(const std::filesystem::path& folder);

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

  [[nodiscard]] std::filesystem::path place_for(const std::filesystem::path& file) const;
  void remove_empty_folders(const std::filesystem::path& file) const;

  std::filesystem::path folder_, subfolder_;
  std::vector<Kept> kept_;
};

}  // namespace tercet

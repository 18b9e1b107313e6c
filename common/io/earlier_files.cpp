#include "common/io/earlier_files.h"

#include <fmt/format.h>

#include <utility>

#include "common/base/files.h"

namespace tercet {

namespace fs = std::filesystem;

namespace {

bool lies_below(const fs::path& file, const fs::path& folder) {
  const fs::path below = file.lexically_relative(folder);
  return !below.empty() && below != "." && *below.begin() != "..";
}

fs::path unused_subfolder(const fs::path& folder) {
  std::error_code absent;
  for (int number = 1;; ++number) {
    fs::path subfolder = folder / fmt::format("earlier-{}", number);
    if (!exists(symlink_status(subfolder, absent))) return subfolder;
  }
}

}  // namespace

EarlierFiles::EarlierFiles(const fs::path& folder)
    : folder_(landing_place(folder / ".")), subfolder_(unused_subfolder(folder_)) {}

void EarlierFiles::follow_link(const fs::path& subfolder) {
  const fs::path target = landing_place(subfolder);
  std::error_code absent;
  if (is_symlink(subfolder, absent) && is_directory(target, absent) &&
      !lies_below(subfolder_, target) && equivalent(subfolder.parent_path(), folder_, absent))
    links_.try_emplace(target, Link{subfolder_ / subfolder.filename(), unused_subfolder(target)});
}

// A file outside the folder stays on its own file system.
fs::path EarlierFiles::place_for(const fs::path& file) const {
  for (const auto& [target, link] : links_) {
    if (!lies_below(file, target)) continue;
    fs::path place = link.aside / file.lexically_relative(target);
    require_writable(place);
    std::error_code is_there;
    create_directory(subfolder_, is_there);
    create_directory_symlink(link.aside, link.name, is_there);
    return place;
  }
  const auto name = subfolder_.filename();
  fs::path place = lies_below(file, folder_) ? subfolder_ / file.lexically_relative(folder_)
                                             : file.parent_path() / name / file.filename();
  if (std::error_code absent; exists(place, absent))
    place = unused_subfolder(file.parent_path()) / file.filename();
  require_writable(place);
  return place;
}

fs::path EarlierFiles::move(const fs::path& file, bool is_replaced) {
  fs::path place = place_for(file);
  std::error_code error;
  fs::rename(file, place, error);
  if (error) cannot_write(place, error.value());
  kept_.push_back({file, place, is_replaced});
  return place;
}

void EarlierFiles::copy(const fs::path& file, bool may_link) {
  const fs::path place = place_for(file);
  std::error_code error;
  if (may_link) create_hard_link(file, place, error);
  if (!may_link || error) copy_file(file, place, error);
  if (error) cannot_write(place, error.value());
  kept_.push_back({file, place, true});
}

void EarlierFiles::restore() noexcept {
  for (const Kept& file : std::exchange(kept_, {})) {
    std::error_code error;
    fs::rename(file.place, file.home, error);
    if (!error) fs::remove(file.place, error);  // rename() leaves both of two links to one file
    remove_empty_folders(file.place);
  }
}

void EarlierFiles::discard() noexcept {
  for (const Kept& file : std::exchange(kept_, {})) {
    if (std::error_code stays; file.is_replaced) fs::remove(file.place, stays);
    remove_empty_folders(file.place);
    if (lies_below(file.home, folder_)) remove_empty_folders(file.home);
  }
}

void EarlierFiles::remove_empty_folders(const fs::path& file) const {
  std::error_code not_empty;
  fs::path parent = file.parent_path();
  for (const auto& [target, link] : links_) {
    if (!lies_below(file, target)) continue;
    while (parent != target && fs::remove(parent, not_empty)) parent = parent.parent_path();
    if (exists(link.aside, not_empty)) return;
    fs::remove(link.name, not_empty);
    parent = subfolder_;
    break;
  }
  while (!equivalent(parent, folder_, not_empty) && fs::remove(parent, not_empty) &&
         lies_below(parent, folder_))
    parent = parent.parent_path();
}

}  // namespace tercet

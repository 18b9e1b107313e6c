#include "common/io/draft.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "common/base/files.h"

namespace tercet {
namespace {

std::filesystem::path unused_place(std::filesystem::path path) {
  require_writable(path);
  return path += fmt::format(".{:08x}.partial", std::random_device()());
}

// These two leave the cause of a failure in errno. File systems that cannot reserve space say so
// with many codes, so only those that foretell a failed write count.
bool claim_space(int descriptor, Index bytes) {
  if (TEMP_FAILURE_RETRY(fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, bytes)) == 0) return true;
  return errno != ENOSPC && errno != EDQUOT && errno != EFBIG && errno != EIO;
}

bool write_at(int descriptor, Index offset, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = pwrite(descriptor, text.data(), text.size(), offset);
    if (written < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
  return true;
}

template <class Change>
void change_and_sync(const std::filesystem::path& path, const Change& change) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const bool succeeded = descriptor >= 0 && change(descriptor) && fsync(descriptor) == 0;
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!succeeded) cannot_write(path, error);
}

}  // namespace

Draft::Draft(const std::filesystem::path& path, std::string_view contents)
    : Draft(path, unused_place(path), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL) {
  if (!write_at(descriptor_, 0, contents)) cannot_write(path_, errno);
}

Draft::Draft(std::filesystem::path path, std::filesystem::path place, int flags)
    : path_(std::move(path)),
      place_(std::move(place)),
      descriptor_(open(place_.c_str(), flags, 0666)) {
  if (descriptor_ < 0) cannot_write(path_, errno);
}

Draft::~Draft() {
  close(descriptor_);
  if (!is_published_) unlink(place_.c_str());
}

void Draft::reserve(Index bytes) const {
  if (!claim_space(descriptor_, bytes)) cannot_write(path_, errno);
}

void Draft::publish() {
  if (fsync(descriptor_) != 0) cannot_write(path_, errno);
  if (std::rename(place_.c_str(), path_.c_str()) != 0) cannot_write(path_, errno);
  is_published_ = true;
  // Makes the new name last through a power cut. Not every file system can sync a folder.
  const int folder = open((path_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  fsync(folder);
  close(folder);
}

void sync_file(const std::filesystem::path& path) {
  change_and_sync(path, [](int /*descriptor*/) { return true; });
}

void replace_end(const std::filesystem::path& path, Index offset, std::string_view text) {
  change_and_sync(path, [&](int descriptor) {
    return claim_space(descriptor, offset + std::ssize(text)) && write_at(descriptor, offset, text);
  });
}

void remove_drafts(const std::filesystem::path& folder, const std::string& pattern) {
  for (const auto& draft : files_matching(folder, pattern + Draft::suffix_pattern))
    remove_file(draft);
}

}  // namespace tercet

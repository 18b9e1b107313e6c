#include "common/io/draft.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "common/base/files.h"

namespace tercet {
namespace {

// An empty draft, which is never a leftover that a dying process still writes to.
std::filesystem::path started(std::filesystem::path path) {
  require_writable(path);
  const std::filesystem::path place = Draft::place_for(path);
  unlink(place.c_str());
  const int descriptor = open(place.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) cannot_write(path, errno);
  close(descriptor);
  return path;
}

}  // namespace

Draft::Draft(std::filesystem::path path, std::string_view contents)
    : Draft(started(std::move(path))) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor_, contents.data(), contents.size());
    require(written >= 0);
    contents.remove_prefix(static_cast<std::size_t>(written));
  }
}

Draft::Draft(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(place_for(path_).c_str(), O_WRONLY | O_CLOEXEC)) {
  require(descriptor_ >= 0);
}

Draft::~Draft() {
  close(descriptor_);
  if (!published_) unlink(place_for(path_).c_str());
}

std::filesystem::path Draft::place_for(std::filesystem::path path) { return path += ".partial"; }

void Draft::reserve(Index bytes) const {
  require(TEMP_FAILURE_RETRY(fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, bytes)) == 0 ||
          errno == EOPNOTSUPP);
}

void Draft::sync() const { require(fsync(descriptor_) == 0); }

void Draft::publish() {
  sync();
  require(std::rename(place_for(path_).c_str(), path_.c_str()) == 0);
  published_ = true;
  // Makes the new name last through a power cut. Not every file system can sync a folder.
  const int folder = open((path_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  fsync(folder);
  close(folder);
}

void Draft::require(bool succeeded) const {
  if (!succeeded) cannot_write(path_, errno);
}

}  // namespace tercet

#include "common/io/folder_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <utility>

#include "common/device/host.h"

namespace tercet {
namespace {

// Only a process of this host can be known to have ended.
bool has_holder_ended(const std::filesystem::path& lock) {
  std::string host;
  pid_t process = 0;
  std::ifstream(lock) >> host >> process;
  return host == host_name() && kill(process, 0) != 0 && errno == ESRCH;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& wanted) : folder_(wanted) {
  std::error_code error;
  create_directories(wanted, error);  // the first write reports a failure
  for (int number = 2; !try_to_lock();) {
    do {
      folder_ = wanted / fmt::format("run-{}", number++);
    } while (mkdir(folder_.c_str(), 0777) != 0 && errno == EEXIST);
  }
  if (descriptor_ >= 0)
    std::ofstream(folder_ / file_name) << host_name() << ' ' << getpid() << '\n';
}

// False only if another run has the folder. On a file system without flock(), it belongs to the
// process that made the file.
bool FolderLock::try_to_lock() {
  const std::filesystem::path path = folder_ / file_name;
  for (;; close(descriptor_)) {
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool is_new = descriptor_ >= 0;
    if (!is_new) descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) return true;
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      const bool is_locked = errno == EWOULDBLOCK;
      if (!is_locked && is_new) return true;
      if (!is_locked && has_holder_ended(path) && unlink(path.c_str()) == 0) continue;
      close(std::exchange(descriptor_, -1));
      return false;
    }
    // The last holder may have removed the file since it was opened.
    struct stat opened{}, named{};
    if (fstat(descriptor_, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino)
      return true;
  }
}

FolderLock::~FolderLock() {
  if (descriptor_ < 0) return;
  unlink((folder_ / file_name).c_str());
  close(descriptor_);
}

}  // namespace tercet

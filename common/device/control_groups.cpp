#include "common/device/control_groups.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace tercet {
namespace {

// Lowers `least` to the file's number over `unit`. "max" and -1 mean no limit.
void heed(const std::filesystem::path& file, double unit, double& least) {
  if (double limit = 0; std::ifstream(file) >> limit && limit > 0 && unit > 0)
    least = std::min(least, limit / unit);
}

double last_number_in(const std::filesystem::path& file) {
  std::string word;
  for (std::ifstream words(file); words >> word;) {
  }
  return std::strtod(word.c_str(), nullptr);
}

}  // namespace

GroupLimits group_limits(const std::filesystem::path& root) {
  GroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      const std::filesystem::path folder =
          root / "sys/fs/cgroup" / controllers / group.relative_path();
      heed(folder / "memory.max", 1, limits.memory_bytes);
      heed(folder / "memory.limit_in_bytes", 1, limits.memory_bytes);
      heed(folder / "cpu.max", last_number_in(folder / "cpu.max"), limits.cores);
      heed(folder / "cpu.cfs_quota_us", last_number_in(folder / "cpu.cfs_period_us"), limits.cores);
      if (!group.has_relative_path()) break;
    }
  }
  return limits;
}

}  // namespace tercet

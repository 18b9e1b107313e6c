// What a container or a scheduler allows this process, through Linux's control groups.
#pragma once

#include <cmath>
#include <filesystem>

namespace tercet {

// The least of each limit over the process's groups and their parents, in version 1 or 2.
struct GroupLimits {
  double memory_bytes = INFINITY;
  double cores = INFINITY;  // processor time for each second, which a job's ranks on a node share
};

// `root` is the folder that holds proc and sys.
GroupLimits group_limits(const std::filesystem::path& root = "/");

}  // namespace tercet

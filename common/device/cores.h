// The host's cores, and how the ranks of a node and their threads share them.
#pragma once

#include <span>
#include <vector>

#include "common/base/communicator.h"

namespace tercet {

// Numbers of logical CPUs. Those of one socket, and of one physical core, stand together.
using Cores = std::vector<int>;

struct CoreShare {
  Cores usable;  // as the launcher left them
  Cores own;     // the same, or this rank's part of them if others were left the same ones
  int count =
      0;  // how many it has to itself, within its control group's quota; 0 if ranks outnumber cores
};

// Collective.
CoreShare share_cores(const Communicator& world);

// Part number `part` of `parts` nearly equal ones. All of the cores if they are too few for that.
Cores part_of(std::span<const int> cores, int part, int parts);

// Confines this process's OpenMP threads, and any that its first thread starts later: each to all
// of the cores, or each to its own part of them.
void confine_threads(const Cores& cores, int threads, bool apart);

}  // namespace tercet

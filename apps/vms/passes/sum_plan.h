// Plans how the lanes of a GPU's team sum each block. kernels/vms/lanes/plan_layout.h has the
// format.
#pragma once

#include <vector>

#include "common/mesh/tet/tet_part.h"
#include "kernels/vms/lanes/plan_layout.h"

namespace tercet::vms {

struct SumPlan {
  std::vector<BlockWork> blocks;
  std::vector<Index> orders;  // by block, round, chain and step
  int most_steps = 0;         // of any round
  int slots = 0;              // the most that any block uses
};

// The blocks alone, for a device that sums by the part's own lists.
SumPlan unplanned_sums(const TetPart& part);

// A sum that spans rounds waits in one of `carry_slots`, or in its partial when none is free.
SumPlan plan_sums(const TetPart& part, int round_elements, int carry_slots);

}  // namespace tercet::vms

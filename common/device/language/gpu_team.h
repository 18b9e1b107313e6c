// What the host code and the kernels of CUDA and HIP must agree on.
#pragma once

#include "common/base/types.h"

namespace tercet {

// The most lanes in a team at which each can still have all 255 registers.
constexpr int gpu_max_team_size = 256;

// Every kernel's first argument.
struct GpuTeam {
  Index scratch_size;  // doubles

  bool operator==(const GpuTeam& other) const { return scratch_size == other.scratch_size; }
};

}  // namespace tercet

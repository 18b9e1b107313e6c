// What the CUDA host code and the CUDA kernels must agree on.
#pragma once

#include "common/device/language/types.h"

namespace tercet {

// The largest block that leaves each thread all 255 registers.
constexpr int cuda_max_team_size = 256;

// Every kernel's first argument.
struct CudaTeam {
  Index scratch_size;  // doubles

  bool operator==(const CudaTeam&) const = default;
};

}  // namespace tercet

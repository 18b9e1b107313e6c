// One team's work in a gather-scatter, for host code and kernels alike.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet)

// Nodes with equally many copies. Each has that many addresses in a row, from address `first` on.
typedef struct {
  Index first;
  int nodes, copies;
} NodeRun;

TERCET_TYPES_END

// How tetrahedra lie in device memory, for host code and kernels alike.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet)

// Elements are stored in groups: all of a group's values of one kind, then all of the next kind.
// A block is a whole number of groups, so a Pack of any width reads contiguous values.
enum { GROUP_ELEMENTS = 8, BLOCK_ELEMENTS = 128 };

// Where a block's groups and partials begin; they end where the next block's begin. A partial is
// the sum over one block at one of its nodes.
typedef struct {
  int first_group;
  int first_partial;
} TetBlock;

TERCET_TYPES_END

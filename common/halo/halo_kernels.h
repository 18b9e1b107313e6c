// Packing and unpacking halo values.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

// Value k of a message holds element `elements[k]`. The messages interleave `fields` fields, so
// that each neighbour's values are contiguous.
TERCET_KERNEL halo_pack(Team team, Index count, int field, int fields, TERCET_IN(Index) elements,
                        TERCET_IN(Real) values, TERCET_OUT(Real) messages) {
  TERCET_FOR_SHARE(team, k, count) {
    messages[k * fields + field] = values[elements[k]];
  }
}

TERCET_KERNEL halo_unpack(Team team, Index count, int field, int fields, TERCET_IN(Index) elements,
                          TERCET_IN(Real) messages, TERCET_OUT(Real) values) {
  TERCET_FOR_SHARE(team, k, count) {
    values[elements[k]] = messages[k * fields + field];
  }
}

TERCET_KERNELS_END

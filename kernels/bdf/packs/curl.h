// The curl for a team of one lane. Each component has a slot.
#pragma once

#include "kernels/bdf/derivatives.h"
#include "kernels/bdf/pointwise.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_INLINE void curl_group(Team team, Layout layout, TableView basis, Curl op, Index start) {
  enum { TALL = BDF_TALL_PACKS(NODES) };
  for (int c = 0; c < 3; ++c)
    differentiate_z(team, basis, op.field, start + c * layout.stride, slot_of(layout, c, TALL).z);
  for (int k = 0; k < NODES; ++k) {
    for (int c = 0; c < 3; ++c) {
      differentiate_slab(team, layout, basis, op.field, start + c * layout.stride, k,
                         slot_of(layout, c, TALL));
    }
    for (int p = 0; p < FACE; ++p) {
      Vector d[3];
      BDF_UNROLLED(c, 3) d[c] = read_slot(team, slot_point(slot_of(layout, c, TALL), k, p));
      store_curl(layout, op, k * FACE + p, field_point(start, k, p), d);
    }
  }
}

TERCET_KERNELS_END

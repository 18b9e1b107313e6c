// The modal filters in their plain form, for any degree.
#pragma once

#include "kernels/bdf/pointwise.h"
#include "kernels/bdf/tensor_product.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A team has one group of elements, with n nodes along an edge.
TERCET_KERNEL plain_filter(Team team, Layout layout, int n, TERCET_IN(Real) matrix, Filtering op) {
  const Scratch scratch = team_scratch(team);
  const Index start = group_start(layout, team_index(team));
  for (Index offset = 0; offset < op.components * layout.stride; offset += layout.stride) {
    const Pack level = BDF_GET(op.field, start + offset, 0);
    TERCET_FOR_EACH(team, p, 0, layout.points)
      BDF_PUT(scratch, 0, p, BDF_GET(op.field, start + offset, p) - level);
    team_array_barrier(team);
    const int result = tensor_product(team, matrix, n, n);
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      store_filtered(op, site_of(layout, team_index(team), p).at, offset,
                     level + BDF_GET(scratch, 0, result + p));
    }
  }
}

TERCET_KERNELS_END

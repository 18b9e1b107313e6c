// The modal filters, for any degree. A team has one group of elements, with n nodes along an edge.
#pragma once

#include "kernels/bdf/tensor_product.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// field = share F field, where F applies `matrix` along all three directions and `share` is 1 over
// a node's number of copies. A gather-scatter of the result then averages the copies.
TERCET_KERNEL filter_field(Team team, Layout layout, int n, int components,
                           TERCET_IN(double) matrix, TERCET_IN(double) share,
                           TERCET_INOUT(double) field) {
  const Scratch scratch = team_scratch(team);
  const Index start = group_start(layout, team_index(team));
  for (Index own = start; own < components * layout.stride; own += layout.stride) {
    TERCET_FOR_EACH(team, p, 0, layout.points) BDF_PUT(scratch, 0, p, BDF_GET(field, own, p));
    const int result = tensor_product(team, matrix, n, n);
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      BDF_PUT(field, own, p, BDF_GET(share, start, p) * BDF_GET(scratch, 0, result + p));
    }
  }
}

// terms -= weight B (field - L field), where the low-pass filter L applies `matrix` along all three
// directions.
TERCET_KERNEL add_relaxation(Team team, Layout layout, int n, int components, double weight,
                             TERCET_IN(double) matrix, TERCET_IN(double) mass,
                             TERCET_IN(double) field, TERCET_INOUT(double) terms) {
  const Scratch scratch = team_scratch(team);
  const Index start = group_start(layout, team_index(team));
  for (Index own = start; own < components * layout.stride; own += layout.stride) {
    TERCET_FOR_EACH(team, p, 0, layout.points) BDF_PUT(scratch, 0, p, BDF_GET(field, own, p));
    const int result = tensor_product(team, matrix, n, n);
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      const Pack rough = BDF_GET(field, own, p) - BDF_GET(scratch, 0, result + p);
      BDF_PUT(terms, own, p, BDF_GET(terms, own, p) - weight * BDF_GET(mass, start, p) * rough);
    }
  }
}

TERCET_KERNELS_END

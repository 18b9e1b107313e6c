// Between fields of Real and of floats.
#pragma once

#include "kernels/bdf/single_places.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_KERNEL narrow_field(Team team, Layout layout, TERCET_IN(Real) field,
                           TERCET_OUT(float) singles) {
  BDF_FOR_SINGLES(team, layout, at, single) store_singles(singles, single, load_pack(field, at));
}

// field = weights singles
TERCET_KERNEL widen_field(Team team, Layout layout, TERCET_IN(float) weights,
                          TERCET_IN(float) singles, TERCET_OUT(Real) field) {
  BDF_FOR_SINGLES(team, layout, at, single) {
    store_pack(field, at, load_singles(weights, single) * load_singles(singles, single));
  }
}
TERCET_FLOPS(widen_field, 1)

TERCET_KERNELS_END

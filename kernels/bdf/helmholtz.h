// The two steps of the tuned Helmholtz operator at one point, in either precision.
// operators_lanes.h and operators_packs.h arrange them, as
//   apply_helmholtz  stores or adds H q for component c of a group, and
//                    returns this lane's part of q . H q
//   components_of    the team's part of a field
#pragma once

#include "kernels/bdf/derivatives.h"
#include "kernels/bdf/pointwise.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

typedef enum { OVERWRITE, ADD } Storing;

// The components [first, end) of one group.
typedef struct {
  int group, first, end;
} Components;

// Replaces the derivatives in a slot by their flux, and returns the product of the two.
TERCET_INLINE Pack turn_into_flux(Team team, Layout layout, HelmholtzTerms h, Site site,
                                  Slot here) {
  const Vector d = read_slot(team, here), flux = helmholtz_flux(layout, h, site, d);
  write_slot(team, here, flux);
  return inner(d, flux);
}

// Stores all of H q but its part along z, given the weakened slot. `offset` is that of the
// component. Returns `energy` with the mass's part added.
TERCET_INLINE Pack store_planar_part(HelmholtzTerms h, Storing storing, Index at, Index offset,
                                     Vector weak, Pack energy, TERCET_IN(Real) field,
                                     TERCET_OUT(Real) result) {
  Pack sum = weak.x + weak.y;
  if (h.h2 != 0) {
    const Pack value = load_pack(field, at + offset), inertia = helmholtz_inertia(h, at, value);
    sum += inertia;
    energy += inertia * value;
  }
  store_pack(result, at + offset, storing == ADD ? sum + load_pack(result, at + offset) : sum);
  return energy;
}

TERCET_KERNELS_END

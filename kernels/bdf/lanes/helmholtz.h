// The Helmholtz operator for a team of many lanes: see helmholtz.h.
#pragma once

#include "kernels/bdf/helmholtz.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Each component has a team. Those run at the same time, so all but one find the geometry in cache.
TERCET_INLINE Components components_of(Team team, int count) {
  const int index = (int)team_index(team);
  const Components one = {index / count, index % count, index % count + 1};
  return one;
}

TERCET_INLINE Pack apply_helmholtz(Team team, Layout layout, TableView basis, HelmholtzTerms h,
                                   Storing storing, Index start, int c, TERCET_IN(Real) field,
                                   TERCET_OUT(Real) result) {
  const Index offset = c * layout.stride;
  const Slot slot = only_slot(layout);
  Pack energy = splat(0);
  differentiate_z(team, basis, field, start + offset, slot.z);
  for (int k = 0; k < NODES; k += layout.slab) {
    differentiate_slab(team, layout, basis, field, start + offset, k, slot);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      energy += turn_into_flux(team, layout, h, field_point(start, k, p), slot_point(slot, k, p));
    }
    team_barrier(team);
    weaken_slab(team, basis, planes_from(layout, k), slot.x, slot.y);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      energy = store_planar_part(h, storing, field_point(start, k, p), offset,
                                 read_slot(team, slot_point(slot, k, p)), energy, field, result);
    }
    team_array_barrier(team);
  }
  add_weak_z(team, basis, slot.z, result, start + offset);
  return energy;
}

TERCET_KERNELS_END

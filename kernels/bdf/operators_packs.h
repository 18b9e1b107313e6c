// The Helmholtz operator (see helmholtz.h) and the curl, for a team of one lane.
#pragma once

#include "kernels/bdf/helmholtz.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A thread takes all components of its group in turn.
TERCET_INLINE Components components_of(Team team, int count) {
  const Components all = {(int)team_index(team), 0, count};
  return all;
}

// Meanwhile it prefetches the component that the thread takes next, and a share of the next group's
// geometry, so that memory is busy while it computes.
TERCET_INLINE Pack apply_helmholtz(Team team, Layout layout, TableView basis, HelmholtzTerms h,
                                   Storing storing, Index group, int c, TERCET_IN(Real) field,
                                   TERCET_OUT(Real) result) {
  const Index start = group_start(layout, group), offset = c * layout.stride;
  const Index to_next_group = step_to_next_group(layout, start);
  const Index to_next = c + 1 < h.components ? offset + layout.stride : to_next_group;
  const Slot slot = only_slot(layout);
  Pack energy = splat(0);
  // With three components, each prefetches two of the six arrays of the next group's stiffness. A
  // lone component prefetches four: more requests would only queue, and the hardware's own
  // prefetcher brings the other two.
  const Ahead first = {h.stiffness, layout.is_affine != 0 ? -1 : start + to_next_group + 2 * offset,
                       layout.stride};
  const Ahead third = h.components == 1 ? later(first, 2) : nothing_ahead();
  differentiate_z_fetching(team, basis, field, start + offset, slot.z, first);
  for (int k = 0; k < NODES; ++k) {
    differentiate_plane_fetching(team, basis, field, field_point(start + offset, k, 0), slot.x,
                                 slot.y, from_plane(third, k));
    for (int p = 0; p < FACE; ++p) {
      fetch_ahead(field, field_point(start, k, p) + to_next);

      energy += turn_into_flux(team, layout, h, slab_site(group, k, p), slot_point(slot, k, p));
    }
    weaken_slab(team, basis, 1, slot.x, slot.y);
    for (int p = 0; p < FACE; ++p) {
      const Index at = field_point(start, k, p);
      fetch_ahead(result, at + to_next);
      if (h.h2 != 0 && c == 0) fetch_ahead(h.mass, at + to_next_group);
      energy = store_planar_part(h, storing, at, offset, read_slot(team, slot_point(slot, k, p)),
                                 energy, field, result);
    }
  }
  add_weak_z_fetching(team, basis, slot.z, result, start + offset, later(first, 1));
  return energy;
}

// Each component has a slot.
TERCET_INLINE void curl_group(Team team, Layout layout, TableView basis, Curl op) {
  const Index start = group_start(layout, team_index(team));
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
      store_curl(layout, op, slab_site(team_index(team), k, p), d);
    }
  }
}

TERCET_KERNELS_END

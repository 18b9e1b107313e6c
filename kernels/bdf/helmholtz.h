// The Helmholtz operator on a group of elements, in either precision.
#pragma once

#include "kernels/bdf/derivatives.h"
#include "kernels/bdf/metrics.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Stores, or adds, H q = h1 A q + h2 B q for component c of `components`. Returns this lane's part
// of q . H q. A CPU thread meanwhile prefetches the component that it takes next, and a share of
// the next group's geometry, so that memory is busy while it computes.
TERCET_INLINE Pack apply_helmholtz(Team team, Layout layout, Index start, int c, int components,
                                   Real h1, Real h2, bool add, TableView basis,
                                   TERCET_IN(Real) stiffness, TERCET_IN(Real) mass,
                                   TERCET_IN(Real) field, TERCET_OUT(Real) result) {
  const Index offset = c * layout.stride, to_next_group = step_to_next_group(layout, start);
  const Index to_next = c + 1 < components ? offset + layout.stride : to_next_group;
  const Slot slot = only_slot(layout);
  Pack energy = splat(0);
  // With three components, each prefetches two of the six arrays of the next group's stiffness. A
  // lone component prefetches four: more requests would only queue, and the hardware's own
  // prefetcher brings the other two.
  const Ahead first = {stiffness, start + to_next_group + 2 * offset, layout.stride};
  const Ahead third = components == 1 ? later(first, 2) : nothing_ahead(stiffness);
  differentiate_z(team, basis, field, start + offset, slot.z, first);
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    differentiate_slab(team, layout, basis, field, start + offset, k, slot, third);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Slot here = slot_point(slot, k, p);
      BDF_FETCH(field, field_point(start, k, p) + to_next);
      const Vector d = read_slot(team, here);
      const Vector flux =
          scaled(splat(h1), stiffness_flux(layout, stiffness, field_point(start, k, p), d));
      write_slot(team, here, flux);
      energy += inner(d, flux);
    }
    team_barrier(team);
    weaken_xy(team, basis, planes_from(layout, k, NODES), slot.x, slot.y);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Index at = field_point(start, k, p);
      const Vector weak = read_slot(team, slot_point(slot, k, p));
      Pack sum = weak.x + weak.y;
      BDF_FETCH(result, at + to_next);
      if (h2 != 0) {
        if (c == 0) BDF_FETCH(mass, at + to_next_group);
        const Pack value = load_pack(field, at + offset);
        const Pack inertia = h2 * load_pack(mass, at) * value;
        sum += inertia;
        energy += inertia * value;
      }
      store_pack(result, at + offset, add ? sum + load_pack(result, at + offset) : sum);
    }
    team_array_barrier(team);
  }
  add_weak_z(team, basis, slot.z, result, start + offset, later(first, 1));
  return energy;
}

TERCET_KERNELS_END

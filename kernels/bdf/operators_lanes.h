// The Helmholtz operator (see helmholtz.h) and the curl, for a team of many lanes.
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
                                   Storing storing, Index group, int c, TERCET_IN(Real) field,
                                   TERCET_OUT(Real) result) {
  const Index start = group_start(layout, group), offset = c * layout.stride;
  const Slot slot = only_slot(layout);
  Pack energy = splat(0);
  differentiate_z(team, basis, field, start + offset, slot.z);
  for (int k = 0; k < NODES; k += layout.slab) {
    differentiate_slab(team, layout, basis, field, start + offset, k, slot);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      energy += turn_into_flux(team, layout, h, slab_site(group, k, p), slot_point(slot, k, p));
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

// In the curl, each component has a slot. At the highest degrees scratch is too small for their z
// parts, which then spill: they wait in the array of the result.
enum { SPILLS = BDF_SPILLS_CURL(NODES, 1), TALL = SPILLS ? 0 : BDF_TALL_PACKS(NODES) };

TERCET_INLINE void differentiate_z_into_result(Team team, TableView basis, Curl op, Index start) {
  const LineMatrix matrix = derivative_of(basis, BDF_DERIVATIVE);
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Folded x;
    fold_field(op.field, start, z_lines(line, 0, FACE), &x);
    BDF_FOR_ROW_PAIRS(r, matrix) {
      store_field_rows(op.result, start, z_lines(line, 0, FACE), r, multiply_rows(matrix, r, &x));
    }
  }
}

TERCET_INLINE void curl_group(Team team, Layout layout, TableView basis, Curl op) {
  const Index start = group_start(layout, team_index(team));
  for (int c = 0; c < 3; ++c) {
    if (SPILLS) {
      differentiate_z_into_result(team, basis, op, start + c * layout.stride);
    } else {
      differentiate_z(team, basis, op.field, start + c * layout.stride, slot_of(layout, c, TALL).z);
    }
  }
  for (int k = 0; k < NODES; k += layout.slab) {
    for (int c = 0; c < 3; ++c) {
      differentiate_slab(team, layout, basis, op.field, start + c * layout.stride, k,
                         slot_of(layout, c, TALL));
    }
    team_array_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Index at = field_point(start, k, p);
      Vector d[3];
      BDF_UNROLLED(c, 3) {
        Slot here = slot_point(slot_of(layout, c, TALL), k, p);
        if (SPILLS) here.z = here.x;
        d[c] = read_slot(team, here);
        if (SPILLS) d[c].z = load_pack(op.result, at + c * layout.stride);
      }
      store_curl(layout, op, slab_site(team_index(team), k, p), d);
    }
    team_barrier(team);
  }
}

TERCET_KERNELS_END

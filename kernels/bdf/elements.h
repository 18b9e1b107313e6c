// The tuned element operators, built once for each degree. pointwise.h says what each computes, and
// plain.h does the same in short loops. Except in convect and the Helmholtz kernels, a team has one
// group of elements.
#pragma once

#include "kernels/bdf/cg_turn.h"
#include "kernels/bdf/dealiasing.h"
#include "kernels/bdf/helmholtz.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/convection_lanes.h"
#include "kernels/bdf/operators_lanes.h"
#else
#include "kernels/bdf/convection_packs.h"
#include "kernels/bdf/operators_packs.h"
#endif

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  DERIVATIVES_SIZE = BDF_DERIVATIVE_SLOTS * BDF_SLOT(NODES),
  INTERPOLATIONS_SIZE = BDF_INTERPOLATION_SLOTS * BDF_SLOT(NODES),
  CONVECT_LANES = NODES <= 8 ? 384 : 256  // up to degree 7, a lane needs only 168 registers
};

// Dealiased. A team takes a run of groups, so that its part of `fine_grids` stays in cache.
TERCET_KERNEL_AT(CONVECT_LANES)
convect(Team team, Layout layout, TERCET_TABLE(INTERPOLATIONS_SIZE) basis, Convection flow,
        TERCET_PARTIALS(Real) fine_grids) {
  const Index groups = group_count(layout);
  const Index end = groups * (team_index(team) + 1) / team_count(team);
  for (Index group = groups * team_index(team) / team_count(team); group < end; ++group) {
    store_rates(team, layout, NODES, group, flow);
    convect_group(team, layout, basis, flow, group, fine_grids);
  }
}
TERCET_FLOPS(convect, (SPEEDS_FLOPS + 4 * FIELD_FLOPS) / (4.0 * (NODES * FACE)))

TERCET_KERNEL convect_at_nodes(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                               Convection flow) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  store_rates(team, layout, NODES, team_index(team), flow);
  for (int f = 0; f < flow.fields; ++f) {
    const Index component = start + f % 3 * layout.stride;
    differentiate_z(team, basis, f < 3 ? flow.velocity : flow.scalar, component, slot.z);
    for (int k = 0; k < NODES; k += slab_of(layout)) {
      differentiate_slab(team, layout, basis, f < 3 ? flow.velocity : flow.scalar, component, k,
                         slot);
      team_barrier(team);
      BDF_FOR_SLAB(team, layout, k, p) {
        store_convection(layout, flow, f, slab_site(team_index(team), k, p),
                         read_slot(team, slot_point(slot, k, p)));
      }
      team_barrier(team);
    }
  }
}

TERCET_KERNEL curl(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis, Curl op) {
  curl_group(team, layout, basis, op);
}
TERCET_FLOPS(curl, 9 * BDF_DERIVATIVE_FLOPS + 43)

TERCET_KERNEL pressure_source(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                              PressureSource op) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  differentiate_z(team, basis, op.pressure, start, slot.z);
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    differentiate_slab(team, layout, basis, op.pressure, start, k, slot);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Slot here = slot_point(slot, k, p);
      const Vector d = read_slot(team, here);
      write_slot(team, here, source_flux(layout, op, slab_site(team_index(team), k, p), d));
    }
    team_barrier(team);
    weaken_slab(team, basis, planes_from(layout, k), slot.x, slot.y);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Vector weak = read_slot(team, slot_point(slot, k, p));
      store_pack(op.result, field_point(start, k, p), weak.x + weak.y);
    }
    team_array_barrier(team);
  }
  add_weak_z(team, basis, slot.z, op.result, start);
}
TERCET_FLOPS(pressure_source, 6 * BDF_DERIVATIVE_FLOPS + 42)

TERCET_KERNEL subtract_gradient(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                                Gradient op) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  differentiate_z(team, basis, op.pressure, start, slot.z);
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    differentiate_slab(team, layout, basis, op.pressure, start, k, slot);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      subtract_gradient_at(layout, op, slab_site(team_index(team), k, p),
                           read_slot(team, slot_point(slot, k, p)));
    }
    team_barrier(team);
  }
}
TERCET_FLOPS(subtract_gradient, 3 * BDF_DERIVATIVE_FLOPS + 21)

// load += H field. With h1 and h2 negated, that leaves the residual.
TERCET_KERNEL helmholtz_residual(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                                 HelmholtzTerms h, TERCET_IN(Real) field, TERCET_INOUT(Real) load) {
  const Components own = components_of(team, h.components);
  for (int c = own.first; c < own.end; ++c)
    apply_helmholtz(team, layout, basis, h, ADD, own.group, c, field, load);
}
TERCET_FLOPS(helmholtz_residual, 6 * BDF_DERIVATIVE_FLOPS + 24)

// image = H field, with each team's terms of field . image, one for each element.
TERCET_KERNEL helmholtz(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                        HelmholtzTerms h, TERCET_IN(int) halt, TERCET_IN(Real) field,
                        TERCET_OUT(Real) image, TERCET_PARTIALS(double) energies) {
  if (is_halted(halt)) return;
  const Components own = components_of(team, h.components);
  Pack energy = splat(0);
  for (int c = own.first; c < own.end; ++c)
    energy += apply_helmholtz(team, layout, basis, h, OVERWRITE, own.group, c, field, image);
  reduce_elements(team, layout, own.group, energy, SUM, energies, own.first);
}
TERCET_FLOPS(helmholtz, 6 * BDF_DERIVATIVE_FLOPS + 31)

// cg_direction and then helmholtz in one pass, while the group is in a thread's cache. Only for one
// lane: a GPU would read the direction through its read-only cache, and miss the new values.
TERCET_KERNEL cg_helmholtz(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                           HelmholtzTerms h, CgVectors cg, TERCET_INOUT(Real) image,
                           TERCET_PARTIALS(double) energies) {
  if (TERCET_PACK_WIDTH == 1 || cg.state[0].is_done != 0) return;
  Pack energy = splat(0);
  for (int c = 0; c < h.components; ++c) {
    turn_direction(team, layout, cg, c, c + 1, image);
    energy += apply_helmholtz(team, layout, basis, h, OVERWRITE, team_index(team), c, cg.direction,
                              image);
  }
  store_sums(team, layout, energy, energies, 0);
}
TERCET_FLOPS(cg_helmholtz, 6 * BDF_DERIVATIVE_FLOPS + 34)

// The lines along one axis of a group in scratch, TOGETHER from number `line` on.
TERCET_INLINE Lines tall_lines(int line, int axis) {
  Lines lines;
  BDF_UNROLLED(l, TOGETHER) {
    const int own = smaller(line + l, FACE - 1);
    lines.first[l] = axis == 2 ? own : own / NODES * PLANE + own % NODES * (axis == 0 ? NODES : 1);
    lines.step[l] = axis == 2 ? PLANE : axis == 1 ? NODES : 1;
  }
  return lines;
}

// The table has the filter's matrix in its first slot.
TERCET_KERNEL filter_elements(Team team, Layout layout, TERCET_TABLE(BDF_SLOT(NODES)) table,
                              Filtering op) {
  const LineMatrix matrix = {table, 0, NODES, NODES, false};
  const Index start = group_start(layout, team_index(team));
  for (Index offset = 0; offset < op.components * layout.stride; offset += layout.stride) {
    const Pack level = BDF_GET(op.field, start + offset, 0);
    TERCET_FOR_EACH(team, p, 0, NODES * FACE)
      BDF_PUT(team_scratch(team), 0, p + p / FACE, BDF_GET(op.field, start + offset, p) - level);
    BDF_UNROLLED(axis, 3) {
      team_barrier(team);
      BDF_FOR_LINES(team, line, FACE) {
        Folded x;
        fold_scratch(team, tall_lines(line, axis), NODES, &x);
        multiply_into(team, matrix, &x, tall_lines(line, axis));
      }
    }
    team_array_barrier(team);
    TERCET_FOR_EACH(team, p, 0, NODES * FACE) {
      store_filtered(op, field_point(start, 0, p), offset,
                     level + BDF_GET(team_scratch(team), 0, p + p / FACE));
    }
  }
}
TERCET_FLOPS(filter_elements, 3 * BDF_DERIVATIVE_FLOPS + 3)

TERCET_KERNELS_END

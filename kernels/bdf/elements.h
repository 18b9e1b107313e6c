// The element operators, built once for each degree. All results are unassembled: the copies of a
// shared node are not yet summed. Except in convect and the Helmholtz kernels, a team has one group
// of elements. `nodal` holds the quadrature weight W at each point of an element, and then the
// inverse spacing 1/dr at each node of an edge.
//
// A is the stiffness matrix, B = W J each element's own diagonal mass, and Bbar is B summed over a
// node's copies. metrics.h has the geometry's symbols.
#pragma once

#include "kernels/bdf/cg_turn.h"
#include "kernels/bdf/dealiasing.h"
#include "kernels/bdf/element_sums.h"
#include "kernels/bdf/helmholtz.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/convection_lanes.h"
#else
#include "kernels/bdf/convection_packs.h"
#endif

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  DERIVATIVES_SIZE = BDF_DERIVATIVE_SLOTS * BDF_SLOT(NODES),
  INTERPOLATIONS_SIZE = BDF_INTERPOLATION_SLOTS * BDF_SLOT(NODES),
  SPILLS_CURL = BDF_SPILLS_CURL(NODES, TERCET_PACK_WIDTH),
  CONVECT_LANES = NODES <= 8 ? 384 : 256  // up to degree 7, a lane needs only 168 registers
};

TERCET_INLINE Pack weight_at(TERCET_IN(double) nodal, int k, int p) {
  return splat(nodal[k * FACE + p]);
}

TERCET_INLINE Pack inverse_spacing(TERCET_IN(double) nodal, int node) {
  return splat(nodal[NODES * FACE + node]);
}

// Each element's largest sum of |C_a . u|/(J dr_a). Times dt, it is the CFL number.
TERCET_INLINE void store_rates(Team team, Layout layout, Index group, TERCET_IN(double) nodal,
                               TERCET_IN(double) cofactors, TERCET_IN(double) inverse_jacobian,
                               TERCET_IN(double) velocity, TERCET_PARTIALS(double) rates) {
  Pack largest = splat(0);
  TERCET_FOR_EACH(team, p, 0, NODES * FACE) {
    const Index at = field_point(group_start(layout, group), 0, p);
    const Vector c =
        contravariant(load_cofactors(layout, cofactors, at), load_vector(layout, velocity, 0, at));
    const Vector spacing =
        vector_of(inverse_spacing(nodal, p % NODES), inverse_spacing(nodal, p / NODES % NODES),
                  inverse_spacing(nodal, p / FACE));
    const Pack rate = inner(vector_of(fabs(c.x), fabs(c.y), fabs(c.z)), spacing);
    largest = greater(rate * load_pack(inverse_jacobian, at), largest);
  }
  reduce_elements(team, layout, group, largest, true, rates, 0);
}

// -conv(q), dealiased, for the velocity and then the scalar if there are four `fields`. A team
// takes a run of groups, so that its part of `speeds` stays in cache.
TERCET_KERNEL_AT(CONVECT_LANES)
convect(Team team, Layout layout, int fields, TERCET_TABLE(INTERPOLATIONS_SIZE) basis,
        TERCET_IN(double) nodal, TERCET_IN(double) cofactors, TERCET_IN(double) inverse_jacobian,
        TERCET_IN(double) velocity, TERCET_IN(double) scalar, TERCET_PARTIALS(double) speeds,
        TERCET_OUT(double) velocity_terms, TERCET_OUT(double) scalar_terms,
        TERCET_PARTIALS(double) rates) {
  const Index groups = (layout.elements + TERCET_PACK_WIDTH - 1) / TERCET_PACK_WIDTH;
  const Index end = groups * (team_index(team) + 1) / team_count(team);
  for (Index group = groups * team_index(team) / team_count(team); group < end; ++group) {
    store_rates(team, layout, group, nodal, cofactors, inverse_jacobian, velocity, rates);
    convect_group(team, layout, group_start(layout, group), fields, basis, cofactors, velocity,
                  scalar, speeds, velocity_terms, scalar_terms);
  }
}
TERCET_FLOPS(convect, (SPEEDS_FLOPS + 4 * FIELD_FLOPS) / (4.0 * (NODES * FACE)))

// The same without dealiasing: -B u . grad q.
TERCET_KERNEL convect_at_nodes(Team team, Layout layout, int fields,
                               TERCET_TABLE(DERIVATIVES_SIZE) basis, TERCET_IN(double) nodal,
                               TERCET_IN(double) cofactors, TERCET_IN(double) inverse_jacobian,
                               TERCET_IN(double) velocity, TERCET_IN(double) scalar,
                               TERCET_OUT(double) velocity_terms, TERCET_OUT(double) scalar_terms,
                               TERCET_PARTIALS(double) rates) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  const Ahead none = nothing_ahead(velocity);
  store_rates(team, layout, team_index(team), nodal, cofactors, inverse_jacobian, velocity, rates);
  for (int f = 0; f < fields; ++f) {
    const Index offset = f % 3 * layout.stride;
    differentiate_z(team, basis, f < 3 ? velocity : scalar, start + offset, slot.z, none);
    for (int k = 0; k < NODES; k += slab_of(layout)) {
      differentiate_slab(team, layout, basis, f < 3 ? velocity : scalar, start + offset, k, slot,
                         none);
      team_barrier(team);
      BDF_FOR_SLAB(team, layout, k, p) {
        const Index at = field_point(start, k, p);
        const Vector speed = contravariant(load_cofactors(layout, cofactors, at),
                                           load_vector(layout, velocity, 0, at));
        const Pack term = inner(speed, read_slot(team, slot_point(slot, k, p)));
        store_pack(f < 3 ? velocity_terms : scalar_terms, at + offset,
                   -weight_at(nodal, k, p) * term);
      }
      team_barrier(team);
    }
  }
}

// result = (factor B curl(field) + load_factor load)/Bbar, whose gather-scatter is a mass-weighted
// average. `load` is not read if its factor is 0.
TERCET_KERNEL curl(Team team, Layout layout, double factor, double load_factor,
                   TERCET_TABLE(DERIVATIVES_SIZE) basis, TERCET_IN(double) nodal,
                   TERCET_IN(double) cofactors, TERCET_IN(double) inverse_mass,
                   TERCET_IN(double) field, TERCET_IN(double) load, TERCET_OUT(double) result) {
  const Index start = group_start(layout, team_index(team));
  const Ahead none = nothing_ahead(field);
  for (int c = 0; c < 3; ++c) {
    if (SPILLS_CURL) {  // scratch is too small, so `result` holds the z-derivatives for now
      differentiate_z_into(team, basis, field, start + c * layout.stride, result);
    } else {
      differentiate_z(team, basis, field, start + c * layout.stride, slot_of(layout, c, true).z,
                      none);
    }
  }
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    for (int c = 0; c < 3; ++c) {
      differentiate_slab(team, layout, basis, field, start + c * layout.stride, k,
                         slot_of(layout, c, !SPILLS_CURL), none);
    }
    team_array_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Index at = field_point(start, k, p);
      Vector d[3];
      BDF_UNROLLED(c, 3) {
        Slot here = slot_point(slot_of(layout, c, !SPILLS_CURL), k, p);
        if (SPILLS_CURL) here.z = here.x;
        d[c] = read_slot(team, here);
        if (SPILLS_CURL) d[c].z = load_pack(result, at + c * layout.stride);
      }
      Vector sum = scaled(factor * weight_at(nodal, k, p),
                          scaled_curl(load_cofactors(layout, cofactors, at), d[0], d[1], d[2]));
      if (load_factor != 0)
        sum = add_scaled(splat(load_factor), load_vector(layout, load, 0, at), sum);
      store_vector(layout, result, at, scaled(load_pack(inverse_mass, at), sum));
    }
    team_barrier(team);
  }
}
TERCET_FLOPS(curl, 9 * BDF_DERIVATIVE_FLOPS + 43)

// result = wdiv(Q - grad p/rho) = wdiv Q - A p/rho, where Q is the acceleration, and the weak
// divergence wdiv v is the integral of v . grad of each basis function.
TERCET_KERNEL pressure_source(Team team, Layout layout, double inverse_density,
                              TERCET_TABLE(DERIVATIVES_SIZE) basis, TERCET_IN(double) nodal,
                              TERCET_IN(double) cofactors, TERCET_IN(double) inverse_jacobian,
                              TERCET_IN(double) acceleration, TERCET_IN(double) pressure,
                              TERCET_OUT(double) result) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  const Ahead none = nothing_ahead(pressure);
  differentiate_z(team, basis, pressure, start, slot.z, none);
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    differentiate_slab(team, layout, basis, pressure, start, k, slot, none);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Index at = field_point(start, k, p);
      const Slot here = slot_point(slot, k, p);
      const Cofactors c = load_cofactors(layout, cofactors, at);
      const Vector net = add_scaled(-inverse_density * load_pack(inverse_jacobian, at),
                                    scaled_gradient(c, read_slot(team, here)),
                                    load_vector(layout, acceleration, 0, at));
      write_slot(team, here, scaled(weight_at(nodal, k, p), contravariant(c, net)));
    }
    team_barrier(team);
    weaken_xy(team, basis, planes_from(layout, k, NODES), slot.x, slot.y);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Vector weak = read_slot(team, slot_point(slot, k, p));
      store_pack(result, field_point(start, k, p), weak.x + weak.y);
    }
    team_array_barrier(team);
  }
  add_weak_z(team, basis, slot.z, result, start, none);
}
TERCET_FLOPS(pressure_source, 6 * BDF_DERIVATIVE_FLOPS + 42)

// load -= B grad p
TERCET_KERNEL subtract_gradient(Team team, Layout layout, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                                TERCET_IN(double) nodal, TERCET_IN(double) cofactors,
                                TERCET_IN(double) pressure, TERCET_INOUT(double) load) {
  const Index start = group_start(layout, team_index(team));
  const Slot slot = only_slot(layout);
  const Ahead none = nothing_ahead(pressure);
  differentiate_z(team, basis, pressure, start, slot.z, none);
  for (int k = 0; k < NODES; k += slab_of(layout)) {
    differentiate_slab(team, layout, basis, pressure, start, k, slot, none);
    team_barrier(team);
    BDF_FOR_SLAB(team, layout, k, p) {
      const Index at = field_point(start, k, p);
      const Vector gradient = scaled_gradient(load_cofactors(layout, cofactors, at),
                                              read_slot(team, slot_point(slot, k, p)));
      store_vector(layout, load, at,
                   add_scaled(-weight_at(nodal, k, p), gradient, load_vector(layout, load, 0, at)));
    }
    team_barrier(team);
  }
}
TERCET_FLOPS(subtract_gradient, 3 * BDF_DERIVATIVE_FLOPS + 21)

// A team's part of a field: the components [first, end) of one group. A CPU thread takes all
// components of its group in turn. A GPU has a team for each component; those run at the same time,
// so all but one find the geometry in cache.
typedef struct {
  int group, first, end;
} Components;

TERCET_INLINE Components components_of(Team team, int count) {
  const int index = (int)team_index(team);
  const Components all = {index, 0, count}, one = {index / count, index % count, index % count + 1};
  return TERCET_PACK_WIDTH > 1 ? all : one;
}

// load -= H field
TERCET_KERNEL helmholtz_residual(Team team, Layout layout, int components, double h1, double h2,
                                 TERCET_TABLE(DERIVATIVES_SIZE) basis, TERCET_IN(double) stiffness,
                                 TERCET_IN(double) mass, TERCET_IN(double) field,
                                 TERCET_INOUT(double) load) {
  const Components own = components_of(team, components);
  for (int c = own.first; c < own.end; ++c) {
    apply_helmholtz(team, layout, group_start(layout, own.group), c, components, -h1, -h2, true,
                    basis, stiffness, mass, field, load);
  }
}
TERCET_FLOPS(helmholtz_residual, 6 * BDF_DERIVATIVE_FLOPS + 24)

// image = H field, with each team's terms of field . image, one for each element.
TERCET_KERNEL helmholtz(Team team, Layout layout, int components, double h1, double h2,
                        TERCET_IN(int) halt, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                        TERCET_IN(double) stiffness, TERCET_IN(double) mass,
                        TERCET_IN(double) field, TERCET_OUT(double) image,
                        TERCET_PARTIALS(double) energies) {
  if (is_halted(halt)) return;
  const Components own = components_of(team, components);
  Pack energy = splat(0);
  for (int c = own.first; c < own.end; ++c) {
    energy += apply_helmholtz(team, layout, group_start(layout, own.group), c, components, h1, h2,
                              false, basis, stiffness, mass, field, image);
  }
  reduce_elements(team, layout, own.group, energy, false, energies, own.first);
}
TERCET_FLOPS(helmholtz, 6 * BDF_DERIVATIVE_FLOPS + 31)

// cg_direction and then helmholtz in one pass, while the group is in a thread's cache. On entry
// `image` holds the preconditioned residual z. Only for one lane: a GPU would read the direction
// through its read-only cache, and miss the new values.
TERCET_KERNEL cg_helmholtz(Team team, Layout layout, int components, double h1, double h2,
                           TERCET_IN(CgState) state, TERCET_TABLE(DERIVATIVES_SIZE) basis,
                           TERCET_IN(double) stiffness, TERCET_IN(double) mass,
                           TERCET_INOUT(double) direction, TERCET_INOUT(double) solution,
                           TERCET_INOUT(double) image, TERCET_PARTIALS(double) energies) {
  if (TERCET_PACK_WIDTH == 1 || state[0].is_done != 0) return;
  Pack energy = splat(0);
  for (int c = 0; c < components; ++c) {
    turn_direction(team, layout, state[0], c, c + 1, image, direction, solution);
    energy += apply_helmholtz(team, layout, group_start(layout, team_index(team)), c, components,
                              h1, h2, false, basis, stiffness, mass, direction, image);
  }
  store_sums(team, layout, energy, energies, 0);
}
TERCET_FLOPS(cg_helmholtz, 6 * BDF_DERIVATIVE_FLOPS + 33)

TERCET_KERNELS_END

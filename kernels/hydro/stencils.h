// The stencil of each stage that reads an intermediate field. A schedule decides where those
// fields live: before including this file it defines the type Plane and get(plane, i, j).
#pragma once

#include "kernels/hydro/stages.h"
#include "kernels/hydro/state.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// The volume fluxes along a sweep and across it. The second sweep does not read `across`.
typedef struct {
  Plane along, across;
} VolumeFluxes;

// At a vertex, each times four: the mass flux to the next vertex along the sweep, and the vertex's
// mass before and after the sweep.
typedef struct {
  Pack flux, before, after;
} NodeMass;

// The point `along` steps along the sweep and `across` steps across it from (i, j).
TERCET_INLINE Pack beside(Plane plane, Sweep sweep, int i, int j, int along, int across) {
  return sweep.axis == AXIS_X ? get(plane, i + along, j + across)
                              : get(plane, i + across, j + along);
}

// Four points along the sweep, whose third is `high` steps from (i, j).
TERCET_INLINE Line line_at(Plane plane, Sweep sweep, int i, int j, int high) {
  const Line line = {beside(plane, sweep, i, j, high - 2, 0),
                     beside(plane, sweep, i, j, high - 1, 0), beside(plane, sweep, i, j, high, 0),
                     beside(plane, sweep, i, j, high + 1, 0)};
  return line;
}

// f(step) - f(step + 1) along the sweep: what the point between those two fluxes gains.
TERCET_INLINE Pack net_inflow(Plane flux, Sweep sweep, int i, int j, int step) {
  return beside(flux, sweep, i, j, step, 0) - beside(flux, sweep, i, j, step + 1, 0);
}

TERCET_INLINE Vector accelerate_at(Grid grid, Array density, Array xvel, Array yvel, Plane pressure,
                                   double dt, int i, int j) {
  const Vector velocity = {at(xvel, i, j), at(yvel, i, j)};
  const Quad pressures = {get(pressure, i - 1, j - 1), get(pressure, i, j - 1),
                          get(pressure, i - 1, j), get(pressure, i, j)};
  return accelerated(grid, velocity, pressures, quad_at(density, i - 1, j - 1), dt);
}

// Through the face normal to `axis`, from that component of the old and new velocities.
TERCET_INLINE Pack volume_flux_at(Grid grid, int axis, Array old_velocity, Plane new_velocity,
                                  double dt, int i, int j) {
  const int end_i = axis == AXIS_X ? i : i + 1;
  const int end_j = axis == AXIS_X ? j + 1 : j;
  return swept_volume(at(old_velocity, i, j) + at(old_velocity, end_i, end_j),
                      get(new_velocity, i, j) + get(new_velocity, end_i, end_j), dt,
                      axis == AXIS_X ? grid.inverse_dx : grid.inverse_dy);
}

TERCET_INLINE Thermal correct_at(Array density, Array energy, Plane pressure, Plane x_flux,
                                 Plane y_flux, int i, int j) {
  const Pack expansion =
      (get(x_flux, i + 1, j) - get(x_flux, i, j)) + (get(y_flux, i, j + 1) - get(y_flux, i, j));
  return corrected(thermal_at(density, energy, i, j), get(pressure, i, j), expansion);
}

// The volume after the sweep of the cell at (along, across) from (i, j), over its volume on the
// fixed mesh. After the first sweep it still has its expansion across; after the second it is 1.
TERCET_INLINE Pack volume_after(Sweep sweep, Plane across_flux, int i, int j, int along,
                                int across) {
  if (!sweep.first) return splat(1.0);
  return 1.0 + (beside(across_flux, sweep, i, j, along, across + 1) -
                beside(across_flux, sweep, i, j, along, across));
}

TERCET_INLINE Pack volume_before(Sweep sweep, VolumeFluxes fluxes, int i, int j, int along) {
  return volume_after(sweep, fluxes.across, i, j, along, 0) -
         net_inflow(fluxes.along, sweep, i, j, along);
}

TERCET_INLINE Thermal cell_flux_at(Sweep sweep, VolumeFluxes fluxes, Plane density, Plane energy,
                                   int i, int j) {
  return thermal_flux(get(fluxes.along, i, j), line_at(density, sweep, i, j, 0),
                      line_at(energy, sweep, i, j, 0), volume_before(sweep, fluxes, i, j, -1),
                      volume_before(sweep, fluxes, i, j, 0));
}

TERCET_INLINE Thermal cell_update_at(Sweep sweep, VolumeFluxes fluxes, Plane density, Plane energy,
                                     Plane mass_flux, Plane energy_flux, int i, int j) {
  const Thermal cell = {get(density, i, j), get(energy, i, j)};
  const Thermal gain = {net_inflow(mass_flux, sweep, i, j, 0),
                        net_inflow(energy_flux, sweep, i, j, 0)};
  Thermal result = remapped_cell(cell, volume_before(sweep, fluxes, i, j, 0), gain);
  if (sweep.first)
    result.mass = quotient(result.mass, volume_after(sweep, fluxes.across, i, j, 0, 0));
  return result;
}

// The mass after the sweep of two of the four cells round vertex (i, j): those side by side across
// the sweep, `along` steps along it.
TERCET_INLINE Pack cell_pair_mass(Sweep sweep, Plane across_flux, Plane density, int i, int j,
                                  int along) {
  const Pack low = beside(density, sweep, i, j, along, -1);
  const Pack high = beside(density, sweep, i, j, along, 0);
  if (!sweep.first) return low + high;
  return fma(low, volume_after(sweep, across_flux, i, j, along, -1),
             high * volume_after(sweep, across_flux, i, j, along, 0));
}

TERCET_INLINE Pack face_pair_flux(Sweep sweep, Plane mass_flux, int i, int j, int along) {
  return beside(mass_flux, sweep, i, j, along, -1) + beside(mass_flux, sweep, i, j, along, 0);
}

// `density` is the sweep's new density.
TERCET_INLINE NodeMass node_mass_at(Sweep sweep, Plane across_flux, Plane density, Plane mass_flux,
                                    int i, int j) {
  const Pack behind = face_pair_flux(sweep, mass_flux, i, j, -1);
  const Pack ahead = face_pair_flux(sweep, mass_flux, i, j, 1);
  const Pack after = cell_pair_mass(sweep, across_flux, density, i, j, -1) +
                     cell_pair_mass(sweep, across_flux, density, i, j, 0);
  const NodeMass node = {face_pair_flux(sweep, mass_flux, i, j, 0) + ahead,
                         after + (ahead - behind), after};
  return node;
}

TERCET_INLINE Vector momentum_flux_at(Sweep sweep, Plane node_flux, Plane mass_before, Plane xvel,
                                      Plane yvel, int i, int j) {
  return momentum_through(get(node_flux, i, j), line_at(xvel, sweep, i, j, 1),
                          line_at(yvel, sweep, i, j, 1), get(mass_before, i, j),
                          beside(mass_before, sweep, i, j, 1, 0));
}

TERCET_INLINE Vector velocity_update_at(Sweep sweep, Plane mass_before, Plane mass_after,
                                        Plane x_momentum_flux, Plane y_momentum_flux, Plane xvel,
                                        Plane yvel, int i, int j) {
  const Vector velocity = {get(xvel, i, j), get(yvel, i, j)};
  const Vector gain = {net_inflow(x_momentum_flux, sweep, i, j, -1),
                       net_inflow(y_momentum_flux, sweep, i, j, -1)};
  return remapped_velocity(velocity, get(mass_before, i, j), get(mass_after, i, j), gain);
}

TERCET_KERNELS_END

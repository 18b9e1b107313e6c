// The staged schedule: one kernel per classic stage, with every field a whole array.
#pragma once

#include "kernels/hydro/state.h"

TERCET_KERNELS_BEGIN(tercet::hydro)
typedef Array Plane;
TERCET_INLINE Pack get(Plane plane, int i, int j) { return at(plane, i, j); }
TERCET_KERNELS_END

#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

TERCET_INLINE VolumeFluxes volume_fluxes_of(Grid grid, TERCET_IN(double) along,
                                            TERCET_IN(double) across) {
  const VolumeFluxes fluxes = {array_of(grid, along), array_of(grid, across)};
  return fluxes;
}

TERCET_KERNEL ideal_gas(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) density,
                        TERCET_IN(double) energy, TERCET_OUT(double) pressure) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Thermal cell = thermal_at(array_of(grid, density), array_of(grid, energy), i, j);
    put(grid, pressure, i, j, ideal_gas_pressure(cell.mass, cell.energy));
  }
}
TERCET_FLOPS(ideal_gas, PRESSURE_FLOPS)

// Stores q/rho.
TERCET_KERNEL viscosity(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) pressure,
                        TERCET_IN(double) xvel, TERCET_IN(double) yvel, TERCET_OUT(double) q) {
  const Box tile = tiles[team_index(team)];
  const Array p = array_of(grid, pressure);
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Vector jump = {at(p, i + 1, j) - at(p, i - 1, j), at(p, i, j + 1) - at(p, i, j - 1)};
    const Strain strain = strain_at(array_of(grid, xvel), array_of(grid, yvel), i, j);
    put(grid, q, i, j, specific_viscosity(grid, jump, strain));
  }
}
TERCET_FLOPS(viscosity, VISCOSITY_FLOPS)

TERCET_KERNEL calc_dt(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) density,
                      TERCET_IN(double) energy, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                      TERCET_IN(double) q, TERCET_PARTIALS(double) team_rates) {
  const Box tile = tiles[team_index(team)];
  const State state = state_of(grid, density, energy, xvel, yvel);
  Pack largest = splat(0.0);
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Pack rate = step_rate_at(grid, state, at(array_of(grid, q), i, j), i, j);
    largest = running_max(largest, rate, tile, i);
  }
  store_team_max(team, largest, team_rates, 0);
}
TERCET_FLOPS(calc_dt, LIMIT_FLOPS)

// Replaces p by the total pressure half a step ahead.
TERCET_KERNEL pdv_predict(Team team, TERCET_IN(Box) tiles, Grid grid, double dt,
                          TERCET_IN(double) density, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                          TERCET_IN(double) q, TERCET_INOUT(double) pressure) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, pressure, i, j,
        predict_at(grid, array_of(grid, density), array_of(grid, xvel), array_of(grid, yvel),
                   at(array_of(grid, pressure), i, j), at(array_of(grid, q), i, j), dt, i, j));
  }
}
TERCET_FLOPS(pdv_predict, PREDICT_FLOPS)

TERCET_KERNEL accelerate(Team team, TERCET_IN(Box) tiles, Grid grid, double dt,
                         TERCET_IN(double) density, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                         TERCET_IN(double) pressure, TERCET_OUT(double) new_xvel,
                         TERCET_OUT(double) new_yvel) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Vector velocity = accelerate_at(grid, array_of(grid, density), array_of(grid, xvel),
                                          array_of(grid, yvel), array_of(grid, pressure), dt, i, j);
    put(grid, new_xvel, i, j, velocity.x);
    put(grid, new_yvel, i, j, velocity.y);
  }
}
TERCET_FLOPS(accelerate, ACCELERATE_FLOPS)

TERCET_KERNEL flux_calc(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, double dt,
                        TERCET_IN(double) old_velocity, TERCET_IN(double) new_velocity,
                        TERCET_OUT(double) flux) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, flux, i, j,
        volume_flux_at(grid, axis, array_of(grid, old_velocity), array_of(grid, new_velocity), dt,
                       i, j));
  }
}
TERCET_FLOPS(flux_calc, (double)VOLUME_FLUXES_FLOPS / 2)

TERCET_KERNEL pdv_correct(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) pressure,
                          TERCET_IN(double) x_flux, TERCET_IN(double) y_flux,
                          TERCET_INOUT(double) density, TERCET_INOUT(double) energy) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Thermal cell =
        correct_at(array_of(grid, density), array_of(grid, energy), array_of(grid, pressure),
                   array_of(grid, x_flux), array_of(grid, y_flux), i, j);
    put(grid, density, i, j, cell.mass);
    put(grid, energy, i, j, cell.energy);
  }
}
TERCET_FLOPS(pdv_correct, CORRECT_FLOPS)

TERCET_KERNEL advec_cell_flux(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                              TERCET_IN(double) along_flux, TERCET_IN(double) across_flux,
                              TERCET_IN(double) density, TERCET_IN(double) energy,
                              TERCET_OUT(double) mass_flux, TERCET_OUT(double) energy_flux) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Thermal flux =
        cell_flux_at(sweep_of(axis, first != 0), volume_fluxes_of(grid, along_flux, across_flux),
                     array_of(grid, density), array_of(grid, energy), i, j);
    put(grid, mass_flux, i, j, flux.mass);
    put(grid, energy_flux, i, j, flux.energy);
  }
}
TERCET_FLOPS(advec_cell_flux, CELL_FLUX_FLOPS)

TERCET_KERNEL advec_cell_update(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                                TERCET_IN(double) along_flux, TERCET_IN(double) across_flux,
                                TERCET_IN(double) mass_flux, TERCET_IN(double) energy_flux,
                                TERCET_INOUT(double) density, TERCET_INOUT(double) energy) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Thermal cell =
        cell_update_at(sweep_of(axis, first != 0), volume_fluxes_of(grid, along_flux, across_flux),
                       array_of(grid, density), array_of(grid, energy), array_of(grid, mass_flux),
                       array_of(grid, energy_flux), i, j);
    put(grid, density, i, j, cell.mass);
    put(grid, energy, i, j, cell.energy);
  }
}
TERCET_FLOPS(advec_cell_update, CELL_UPDATE_FLOPS)

TERCET_KERNEL advec_mom_mass(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                             TERCET_IN(double) across_flux, TERCET_IN(double) density,
                             TERCET_IN(double) mass_flux, TERCET_OUT(double) node_flux,
                             TERCET_OUT(double) mass_before, TERCET_OUT(double) mass_after) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const NodeMass node = node_mass_at(sweep_of(axis, first != 0), array_of(grid, across_flux),
                                       array_of(grid, density), array_of(grid, mass_flux), i, j);
    put(grid, node_flux, i, j, node.flux);
    put(grid, mass_before, i, j, node.before);
    put(grid, mass_after, i, j, node.after);
  }
}
TERCET_FLOPS(advec_mom_mass, NODE_MASS_FLOPS)

TERCET_KERNEL advec_mom_flux(Team team, TERCET_IN(Box) tiles, Grid grid, int axis,
                             TERCET_IN(double) node_flux, TERCET_IN(double) mass_before,
                             TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                             TERCET_OUT(double) x_momentum_flux,
                             TERCET_OUT(double) y_momentum_flux) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Vector flux = momentum_flux_at(sweep_of(axis, false), array_of(grid, node_flux),
                                         array_of(grid, mass_before), array_of(grid, xvel),
                                         array_of(grid, yvel), i, j);
    put(grid, x_momentum_flux, i, j, flux.x);
    put(grid, y_momentum_flux, i, j, flux.y);
  }
}
TERCET_FLOPS(advec_mom_flux, MOMENTUM_FLUX_FLOPS)

TERCET_KERNEL advec_mom_update(Team team, TERCET_IN(Box) tiles, Grid grid, int axis,
                               TERCET_IN(double) mass_before, TERCET_IN(double) mass_after,
                               TERCET_IN(double) x_momentum_flux, TERCET_IN(double) y_momentum_flux,
                               TERCET_INOUT(double) xvel, TERCET_INOUT(double) yvel) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Vector velocity = velocity_update_at(
        sweep_of(axis, false), array_of(grid, mass_before), array_of(grid, mass_after),
        array_of(grid, x_momentum_flux), array_of(grid, y_momentum_flux), array_of(grid, xvel),
        array_of(grid, yvel), i, j);
    put(grid, xvel, i, j, velocity.x);
    put(grid, yvel, i, j, velocity.y);
  }
}
TERCET_FLOPS(advec_mom_update, VELOCITY_UPDATE_FLOPS)

TERCET_KERNELS_END

// The staged schedule: one kernel per classic stage, with every field a whole array.
#pragma once

#include "kernels/hydro/state.h"

TERCET_KERNELS_BEGIN(tercet::hydro)
typedef Array Plane;
TERCET_INLINE Pack get(Plane plane, int i, int j) { return at(plane, i, j); }
TERCET_KERNELS_END

#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Stores the total pressure half a step ahead.
TERCET_KERNEL pdv_predict(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, OldState state,
                          TERCET_OUT(Real) pressure) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, pressure, i, j, predict_at(k, state_of(grid, state), i, j));
  }
}
TERCET_FLOPS(pdv_predict, PREDICT_FLOPS)

TERCET_KERNEL accelerate(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k,
                         TERCET_IN(Real) density, TERCET_IN(Real) xvel, TERCET_IN(Real) yvel,
                         TERCET_IN(Real) pressure, TERCET_OUT(Real) node_mass,
                         TERCET_OUT(Real) new_xvel, TERCET_OUT(Real) new_yvel) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Node node = accelerate_at(k, array_of(grid, density), array_of(grid, xvel),
                                    array_of(grid, yvel), array_of(grid, pressure), i, j);
    put(grid, node_mass, i, j, node.mass);
    put(grid, new_xvel, i, j, node.velocity.x);
    put(grid, new_yvel, i, j, node.velocity.y);
  }
}
TERCET_FLOPS(accelerate, ACCELERATE_FLOPS)

TERCET_KERNEL flux_calc(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, int axis,
                        TERCET_IN(Real) old_velocity, TERCET_IN(Real) new_velocity,
                        TERCET_OUT(Real) flux) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, flux, i, j,
        volume_flux_at(k, axis, array_of(grid, old_velocity), array_of(grid, new_velocity), i, j));
  }
}
TERCET_FLOPS(flux_calc, (double)VOLUME_FLUXES_FLOPS / 2)

// A cell's mass is its old density.
TERCET_KERNEL pdv_correct(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(Real) pressure,
                          TERCET_IN(Real) x_flux, TERCET_IN(Real) y_flux, TERCET_IN(Real) mass,
                          TERCET_OUT(Real) density, TERCET_INOUT(Real) energy) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Cell cell =
        correct_at(array_of(grid, mass), array_of(grid, energy), array_of(grid, pressure),
                   array_of(grid, x_flux), array_of(grid, y_flux), i, j);
    put(grid, density, i, j, cell.density);
    put(grid, energy, i, j, cell.energy);
  }
}
TERCET_FLOPS(pdv_correct, CORRECT_FLOPS)

TERCET_KERNEL advec_cell_flux(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                              TERCET_IN(Real) along_flux, TERCET_IN(Real) across_flux,
                              TERCET_IN(Real) mass, TERCET_IN(Real) density, TERCET_IN(Real) energy,
                              TERCET_OUT(Real) mass_flux, TERCET_OUT(Real) energy_flux) {
  const Box tile = tiles[team_index(team)];
  const Sweep sweep = sweep_of(axis, first != 0);
  const VolumeFluxes fluxes = {array_of(grid, along_flux), array_of(grid, across_flux)};
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    Pair masses = pair_at(array_of(grid, mass), sweep, i, j, 0);
    if (meets_walls(axis, grid.nx, grid.ny, i, j)) {
      masses = with_ghost_masses(sweep, fluxes, array_of(grid, density), masses, grid.nx, grid.ny,
                                 i, j, i, j);
    }
    const Thermal flux = cell_flux_at(sweep, fluxes.along, array_of(grid, density),
                                      array_of(grid, energy), masses, i, j);
    put(grid, mass_flux, i, j, flux.mass);
    put(grid, energy_flux, i, j, flux.energy);
  }
}
TERCET_FLOPS(advec_cell_flux, CELL_FLUX_FLOPS + (many_lanes ? SIGN_FLOPS : 0))

// After the second sweep a cell's mass is its density, and `density` is left alone.
TERCET_KERNEL advec_cell_update(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                                TERCET_IN(Real) across_flux, TERCET_IN(Real) mass_flux,
                                TERCET_IN(Real) energy_flux, TERCET_INOUT(Real) mass,
                                TERCET_INOUT(Real) energy, TERCET_OUT(Real) density) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Cell cell =
        cell_update_at(sweep_of(axis, first != 0), array_of(grid, across_flux),
                       at(array_of(grid, mass), i, j), at(array_of(grid, energy), i, j),
                       array_of(grid, mass_flux), array_of(grid, energy_flux), i, j);
    put(grid, mass, i, j, cell.mass);
    put(grid, energy, i, j, cell.energy);
    if (first != 0) put(grid, density, i, j, cell.density);
  }
}
TERCET_FLOPS(advec_cell_update, CELL_UPDATE_FLOPS)

// Weighs the vertices on and past the walls.
TERCET_KERNEL advec_mom_mass(Team team, TERCET_IN(Box) tiles, Grid grid, int axis, int first,
                             TERCET_IN(Real) across_flux, TERCET_IN(Real) density,
                             TERCET_IN(Real) mass_flux, TERCET_INOUT(Real) node_mass) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    if (!meets_walls(AXIS_X, grid.nx, grid.ny, i, j) &&
        !meets_walls(AXIS_Y, grid.nx, grid.ny, i, j))
      continue;
    put(grid, node_mass, i, j,
        with_wall_masses(sweep_of(axis, first != 0), array_of(grid, across_flux),
                         array_of(grid, density), array_of(grid, mass_flux),
                         at(array_of(grid, node_mass), i, j), grid.nx, grid.ny, i, j, i, j));
  }
}

TERCET_KERNEL advec_mom_flux(Team team, TERCET_IN(Box) tiles, Grid grid, int axis,
                             TERCET_IN(Real) mass_flux, TERCET_IN(Real) node_mass,
                             TERCET_IN(Real) xvel, TERCET_IN(Real) yvel, TERCET_OUT(Real) node_flux,
                             TERCET_OUT(Real) x_momentum_flux, TERCET_OUT(Real) y_momentum_flux) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Link link = momentum_flux_at(sweep_of(axis, false), array_of(grid, mass_flux),
                                       array_of(grid, node_mass), array_of(grid, xvel),
                                       array_of(grid, yvel), i, j);
    put(grid, node_flux, i, j, link.mass);
    put(grid, x_momentum_flux, i, j, link.momentum.x);
    put(grid, y_momentum_flux, i, j, link.momentum.y);
  }
}
TERCET_FLOPS(advec_mom_flux, MOMENTUM_FLUX_FLOPS + (many_lanes ? SIGN_FLOPS : 0))

TERCET_KERNEL advec_mom_update(Team team, TERCET_IN(Box) tiles, Grid grid, int axis,
                               TERCET_IN(Real) node_flux, TERCET_IN(Real) x_momentum_flux,
                               TERCET_IN(Real) y_momentum_flux, TERCET_INOUT(Real) node_mass,
                               TERCET_INOUT(Real) xvel, TERCET_INOUT(Real) yvel) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Node node = velocity_update_at(sweep_of(axis, false), array_of(grid, node_mass),
                                         array_of(grid, node_flux), array_of(grid, x_momentum_flux),
                                         array_of(grid, y_momentum_flux), array_of(grid, xvel),
                                         array_of(grid, yvel), i, j);
    put(grid, node_mass, i, j, node.mass);
    put(grid, xvel, i, j, node.velocity.x);
    put(grid, yvel, i, j, node.velocity.y);
  }
}
TERCET_FLOPS(advec_mom_update, VELOCITY_UPDATE_FLOPS)

// Stores rho e, which is p/(gamma - 1).
TERCET_KERNEL ideal_gas(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(Real) density,
                        TERCET_IN(Real) energy, TERCET_OUT(Real) heat) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, heat, i, j, heat_at(array_of(grid, density), array_of(grid, energy), i, j));
  }
}
TERCET_FLOPS(ideal_gas, HEAT_FLOPS)

// Stores q/rho.
TERCET_KERNEL viscosity(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, TERCET_IN(Real) heat,
                        TERCET_IN(Real) xvel, TERCET_IN(Real) yvel, TERCET_OUT(Real) viscosities) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    put(grid, viscosities, i, j,
        viscosity_at(k, array_of(grid, heat), quad_at(array_of(grid, xvel), i, j),
                     quad_at(array_of(grid, yvel), i, j), i, j));
  }
}
TERCET_FLOPS(viscosity, VISCOSITY_FLOPS)

TERCET_KERNEL calc_dt(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, OldState arrays,
                      TERCET_PARTIALS(double) team_rates) {
  const Box tile = tiles[team_index(team)];
  const State state = state_of(grid, arrays);
  Pack largest = splat(0.0);
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Pack rate = squared_step_rate(
        k, checked_energy(k, thermal_at(state.density, state.energy, i, j)),
        at(state.viscosity, i, j), quad_at(state.xvel, i, j), quad_at(state.yvel, i, j));
    largest = running_max(largest, rate, tile, i);
  }
  store_team_max(team, largest, team_rates, 0);
}
TERCET_FLOPS(calc_dt, LIMIT_FLOPS + 8)  // which finds the divergence again

TERCET_KERNELS_END

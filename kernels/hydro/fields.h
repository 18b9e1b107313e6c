// Kernels on the state that both schedules use: painting it, its ghosts, its first limit on the
// time step, and its totals.
#pragma once

#include "kernels/hydro/stages.h"
#include "kernels/hydro/state.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Whether a region selects cell (i, j). A rectangle selects each cell it overlaps. This is decided
// in double, so that both precisions paint the same cells.
TERCET_INLINE bool selects(Grid grid, Paint paint, int i, int j) {
  const double left = mesh_x(grid, i), right = mesh_x(grid, i + 1);
  const double bottom = mesh_y(grid, j), top = mesh_y(grid, j + 1);
  if (paint.geometry == RECTANGLE)
    return right >= paint.xmin && left < paint.xmax && top >= paint.ymin && bottom < paint.ymax;
  if (paint.geometry == CIRCLE) {
    const double x = 0.5 * (left + right) - paint.xmin, y = 0.5 * (bottom + top) - paint.ymin;
    return fabs(x) <= paint.radius && sqrt(x * x + y * y) <= paint.radius;
  }
  return paint.geometry == EVERYWHERE || (left == paint.xmin && bottom == paint.ymin);
}

// Runs over vertices. A vertex is painted if any of its four cells is selected, ghosts included.
TERCET_KERNEL paint_state(Team team, TERCET_IN(Box) tiles, Grid grid, Paint paint,
                          TERCET_INOUT(Real) density, TERCET_INOUT(Real) energy,
                          TERCET_INOUT(Real) xvel, TERCET_INOUT(Real) yvel) {
  const Box tile = tiles[team_index(team)];
  const int margin = paint.opens_walls != 0 ? 0 : 1;
  TERCET_FOR_BOX(team, tile, i, j) {
    const Index point = element(grid, i, j);
    if (selects(grid, paint, i, j)) {
      density[point] = (Real)paint.density;
      energy[point] = (Real)paint.energy;
    } else if (!selects(grid, paint, i - 1, j) && !selects(grid, paint, i, j - 1) &&
               !selects(grid, paint, i - 1, j - 1)) {
      continue;
    }
    xvel[point] = (Real)(i >= margin && i <= grid.nx - margin ? paint.xvel : 0.0);
    yvel[point] = (Real)(j >= margin && j <= grid.ny - margin ? paint.yvel : 0.0);
  }
}

// Maps an index into [0, period), which repeats forwards and backwards in turn. A period of 0
// leaves it as it is.
TERCET_INLINE Index mirrored(int index, int period) {
  if (period == 0) return index;
  return index / period % 2 == 0 ? index % period : period - 1 - index % period;
}

// Scales each cell by 1 + size r, with r from -1 to 1. Squaring modulo a prime makes r random.
// The pattern is that of the deck's axes, which are swapped here if `is_turned`.
TERCET_KERNEL add_noise(Team team, TERCET_IN(Box) tiles, Grid grid, double size, int period,
                        int is_turned, TERCET_INOUT(Real) density, TERCET_INOUT(Real) energy) {
  const Box tile = tiles[team_index(team)];
  const Index prime = 2147483647;
  TERCET_FOR_BOX(team, tile, i, j) {
    const Index x = (mirrored(is_turned != 0 ? j : i, period) * 1103515245 + 12345) % prime;
    const Index seed = (x * x + mirrored(is_turned != 0 ? i : j, period) * 1664525) % prime;
    const Index first = (seed * seed + 1013904223) % prime, second = (first * first + seed) % prime;
    density[element(grid, i, j)] *= (Real)(1 + size * (2 * (double)first / (double)prime - 1));
    energy[element(grid, i, j)] *= (Real)(1 + size * (2 * (double)second / (double)prime - 1));
  }
}

// Runs over ghost points, each of which copies a real one.
TERCET_KERNEL reflect_walls(Team team, TERCET_IN(Box) tiles, Grid grid, int kind,
                            TERCET_INOUT(Real) field) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX(team, tile, i, j) {
    const int source_i = ghost_source(kind, AXIS_X, grid.nx, i);
    const int source_j = ghost_source(kind, AXIS_Y, grid.ny, j);
    const Real sign = (source_i != i ? ghost_sign(kind, AXIS_X) : 1) *
                      (source_j != j ? ghost_sign(kind, AXIS_Y) : 1);
    field[element(grid, i, j)] = sign * field[element(grid, source_i, source_j)];
  }
}

// The viscosity of a state that no step has made, and each team's largest squared_step_rate().
TERCET_KERNEL step_limit(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k,
                         TERCET_IN(Real) density, TERCET_IN(Real) energy, TERCET_IN(Real) xvel,
                         TERCET_IN(Real) yvel, TERCET_OUT(Real) viscosities, Index first_slot,
                         TERCET_PARTIALS(double) team_rates) {
  const Box tile = tiles[team_index(team)];
  const Array rho = array_of(grid, density), e = array_of(grid, energy);
  Pack largest = splat(0.0);
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Quad u = quad_at(array_of(grid, xvel), i, j), v = quad_at(array_of(grid, yvel), i, j);
    const Vector jump = {heat_at(rho, e, i + 1, j) - heat_at(rho, e, i - 1, j),
                         heat_at(rho, e, i, j + 1) - heat_at(rho, e, i, j - 1)};
    const Pack viscosity = specific_viscosity(k, heat_at(rho, e, i, j), jump, strain_of(u, v));
    const Pack rate =
        squared_step_rate(k, checked_energy(k, thermal_at(rho, e, i, j)), viscosity, u, v);
    largest = running_max(largest, rate, tile, i);
    put(grid, viscosities, i, j, viscosity);
  }
  store_team_max(team, largest, team_rates, first_slot);
}
TERCET_FLOPS(step_limit, SURVEY_FLOPS)

// Runs over cells, in tiles that start at multiples of SUM_ROWS. Each column of that many cells
// adds up its mass, internal energy and kinetic energy (per cell volume) in double, and stores them
// in `sums`. That has a plane for each of the three, with `groups` rows of the block's width.
TERCET_KERNEL field_summary(Team team, TERCET_IN(Box) tiles, Grid grid, Box block, Index groups,
                            TERCET_IN(Real) density, TERCET_IN(Real) energy, TERCET_IN(Real) xvel,
                            TERCET_IN(Real) yvel, TERCET_PARTIALS(double) sums) {
  const Box tile = tiles[team_index(team)];
  const Index width = block.i1 - block.i0;
  for (int top = tile.j0; top < tile.j1; top += SUM_ROWS) {
    TERCET_FOR_PACKS(team, i, tile.i0, tile.i1) {
      double columns[3 * TERCET_PACK_WIDTH] = {0};
      for (int j = top; j < smaller(top + SUM_ROWS, tile.j1); ++j) {
        if (TERCET_PACK_WIDTH > 1) {  // a CPU does not follow so many rows by itself
          const Index later = element(grid, i, j) + 2 * PADDING_BYTES / (Index)sizeof(Real);
          fetch_ahead(density, later), fetch_ahead(energy, later);
          fetch_ahead(xvel, later), fetch_ahead(yvel, later);
        }
        const Thermal cell = thermal_at(array_of(grid, density), array_of(grid, energy), i, j);
        const Pack kinetic = kinetic_energy_density(cell.mass, quad_at(array_of(grid, xvel), i, j),
                                                    quad_at(array_of(grid, yvel), i, j));
        TERCET_UNROLL
        for (int c = 0; c < TERCET_PACK_WIDTH; ++c) {
          columns[c] += pack_element(cell.mass, c);
          columns[TERCET_PACK_WIDTH + c] += pack_element(cell.mass * cell.energy, c);
          columns[2 * TERCET_PACK_WIDTH + c] += pack_element(kinetic, c);
        }
      }
      const Index slot = (top - block.j0) / SUM_ROWS * width + (i - block.i0);
      for (int c = 0; c < TERCET_PACK_WIDTH; ++c) {
        if (i + c < tile.i0 || i + c >= tile.i1) continue;
        sums[slot + c] = columns[c];
        sums[slot + c + groups * width] = columns[TERCET_PACK_WIDTH + c];
        sums[slot + c + 2 * groups * width] = columns[2 * TERCET_PACK_WIDTH + c];
      }
    }
  }
}
TERCET_FLOPS(field_summary, 21)

TERCET_KERNELS_END

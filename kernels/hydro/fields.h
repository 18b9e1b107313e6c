// Kernels on the state that both schedules use: painting it, its ghosts, and its totals.
#pragma once

#include "kernels/hydro/state.h"
#include "kernels/hydro/walls.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Which cells of the Pack at (i, j) a region selects. A rectangle selects each cell it overlaps.
TERCET_INLINE Mask selects(Grid grid, Paint paint, int i, int j) {
  const Pack left = mesh_x(grid, pack_indices(i));
  const Pack right = mesh_x(grid, pack_indices(i + 1));
  const Pack bottom = mesh_y(grid, splat(j));
  const Pack top = mesh_y(grid, splat(j + 1));
  if (paint.geometry == RECTANGLE) {
    return (right >= splat(paint.xmin)) & (left < splat(paint.xmax)) & (top >= splat(paint.ymin)) &
           (bottom < splat(paint.ymax));
  }
  if (paint.geometry == CIRCLE) {
    const Pack x = 0.5 * (left + right) - paint.xmin;
    const Pack y = 0.5 * (bottom + top) - paint.ymin;
    return sqrt(x * x + y * y) <= splat(paint.radius);
  }
  if (paint.geometry == POINT) return (left == splat(paint.xmin)) & (bottom == splat(paint.ymin));
  return splat(0.0) < splat(1.0);
}

TERCET_INLINE void overwrite(Grid grid, TERCET_INOUT(double) field, Mask mask, Pack value, int i,
                             int j) {
  put(grid, field, i, j, choose(mask, value, at(array_of(grid, field), i, j)));
}

// Runs over vertices. A vertex is painted if any of its four cells is selected, ghosts included.
TERCET_KERNEL paint_state(Team team, TERCET_IN(Box) tiles, Grid grid, Paint paint,
                          TERCET_INOUT(double) density, TERCET_INOUT(double) energy,
                          TERCET_INOUT(double) xvel, TERCET_INOUT(double) yvel) {
  const Box tile = tiles[team_index(team)];
  const int margin = paint.opens_walls != 0 ? 0 : 1;
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Mask cell = selects(grid, paint, i, j);
    const Mask vertex = cell | selects(grid, paint, i - 1, j) | selects(grid, paint, i, j - 1) |
                        selects(grid, paint, i - 1, j - 1);
    const Pack u = choose(in_range(i, margin, grid.nx + 1 - margin), splat(paint.xvel), splat(0.0));
    const Pack v = splat(j >= margin && j <= grid.ny - margin ? paint.yvel : 0.0);
    overwrite(grid, density, cell, splat(paint.density), i, j);
    overwrite(grid, energy, cell, splat(paint.energy), i, j);
    overwrite(grid, xvel, vertex, u, i, j);
    overwrite(grid, yvel, vertex, v, i, j);
  }
}

// Maps an index into [0, period), which repeats forwards and backwards in turn. A period of 0
// leaves it as it is.
TERCET_INLINE Index mirrored(int index, int period) {
  if (period == 0) return index;
  return index / period % 2 == 0 ? index % period : period - 1 - index % period;
}

// Scales each cell by 1 + size r, with r from -1 to 1. Squaring modulo a prime makes r random.
TERCET_KERNEL add_noise(Team team, TERCET_IN(Box) tiles, Grid grid, double size, int period,
                        TERCET_INOUT(double) density, TERCET_INOUT(double) energy) {
  const Box tile = tiles[team_index(team)];
  const Index prime = 2147483647;
  TERCET_FOR_BOX(team, tile, i, j) {
    const Index x = (mirrored(i, period) * 1103515245 + 12345) % prime;
    const Index seed = (x * x + mirrored(j, period) * 1664525) % prime;
    const Index first = (seed * seed + 1013904223) % prime, second = (first * first + seed) % prime;
    density[element(grid, i, j)] *= 1 + size * (2 * (double)first / (double)prime - 1);
    energy[element(grid, i, j)] *= 1 + size * (2 * (double)second / (double)prime - 1);
  }
}

// Runs over ghost points, each of which copies a real one.
TERCET_KERNEL reflect_walls(Team team, TERCET_IN(Box) tiles, Grid grid, int kind,
                            TERCET_INOUT(double) field) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX(team, tile, i, j) {
    const int source_i = ghost_source(kind, AXIS_X, grid.nx, i);
    const int source_j = ghost_source(kind, AXIS_Y, grid.ny, j);
    const double sign = (source_i != i ? ghost_sign(kind, AXIS_X) : 1.0) *
                        (source_j != j ? ghost_sign(kind, AXIS_Y) : 1.0);
    field[element(grid, i, j)] = sign * field[element(grid, source_i, source_j)];
  }
}

// Runs over cells, in tiles that start at multiples of SUM_ROWS. Each column of that many cells
// adds up its mass, internal energy and kinetic energy (per cell volume), and stores them in
// `sums`. That has a plane for each of the three, with `groups` rows of `width` values, whose first
// value is for the column at cell (block.i0, block.j0).
TERCET_KERNEL field_summary(Team team, TERCET_IN(Box) tiles, Grid grid, Box block, Index width,
                            Index groups, TERCET_IN(double) density, TERCET_IN(double) energy,
                            TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                            TERCET_PARTIALS(double) sums) {
  const Box tile = tiles[team_index(team)];
  const State state = state_of(grid, density, energy, xvel, yvel);
  const Pack zero = splat(0.0);
  for (int top = tile.j0; top < tile.j1; top += SUM_ROWS) {
    TERCET_FOR_PACKS(team, i, tile.i0, tile.i1) {
      Pack mass = zero;
      Pack internal = zero;
      Pack kinetic = zero;
      for (int j = top; j < smaller(top + SUM_ROWS, tile.j1); ++j) {
        const Thermal cell = thermal_at(state.density, state.energy, i, j);
        mass += cell.mass;
        internal += cell.mass * cell.energy;
        kinetic +=
            kinetic_energy_density(cell.mass, quad_at(state.xvel, i, j), quad_at(state.yvel, i, j));
      }
      const Mask real = in_range(i, tile.i0, tile.i1);
      const Index slot = (top - block.j0) / SUM_ROWS * width + (i - block.i0);
      store_pack(sums, slot, choose(real, mass, zero));
      store_pack(sums, slot + groups * width, choose(real, internal, zero));
      store_pack(sums, slot + 2 * groups * width, choose(real, kinetic, zero));
    }
  }
}
TERCET_FLOPS(field_summary, 21)

TERCET_KERNELS_END

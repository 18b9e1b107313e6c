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

// A vertex between two phases of the step.
typedef struct {
  Pack mass;
  Vector velocity;
} Node;

// What passes from a vertex to the next along a sweep.
typedef struct {
  Pack mass;
  Vector momentum;
} Link;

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

// Two points along the sweep, whose second is `high` steps from (i, j).
TERCET_INLINE Pair pair_at(Plane plane, Sweep sweep, int i, int j, int high) {
  const Pair pair = {beside(plane, sweep, i, j, high - 1, 0), beside(plane, sweep, i, j, high, 0)};
  return pair;
}

// f(step) - f(step + 1) along the sweep: what the point between those two fluxes gains.
TERCET_INLINE Pack net_inflow(Plane flux, Sweep sweep, int i, int j, int step) {
  return beside(flux, sweep, i, j, step, 0) - beside(flux, sweep, i, j, step + 1, 0);
}

// The four points whose lower left one is (i, j).
TERCET_INLINE Quad corners_at(Plane plane, int i, int j) {
  const Quad corners = {get(plane, i, j), get(plane, i + 1, j), get(plane, i, j + 1),
                        get(plane, i + 1, j + 1)};
  return corners;
}

// A vertex's mass at the start of a step.
TERCET_INLINE Pack node_mass_at(Array density, int i, int j) {
  return quad_sum(quad_at(density, i - 1, j - 1));
}

TERCET_INLINE Node accelerate_at(Factors k, Array density, Array xvel, Array yvel, Plane pressure,
                                 int i, int j) {
  const Vector velocity = {at(xvel, i, j), at(yvel, i, j)};
  const Pack mass = node_mass_at(density, i, j);
  const Node node = {
      mass, accelerated(k, velocity, corners_at(pressure, i - 1, j - 1), reciprocal(mass))};
  return node;
}

// The volume through the face normal to `axis`, from that component of the old and new velocities.
TERCET_INLINE Pack volume_flux_at(Factors k, int axis, Array old_velocity, Plane new_velocity,
                                  int i, int j) {
  const int end_i = axis == AXIS_X ? i : i + 1;
  const int end_j = axis == AXIS_X ? j + 1 : j;
  const Pack old_sum = at(old_velocity, i, j) + at(old_velocity, end_i, end_j);
  const Pack new_sum = get(new_velocity, i, j) + get(new_velocity, end_i, end_j);
  return (old_sum + new_sum) * splat(axis == AXIS_X ? k.sweep_x : k.sweep_y);
}

// The cell keeps its mass, and its energy falls by the work P dV.
TERCET_INLINE Cell correct_at(Array density, Array energy, Plane pressure, Plane x_flux,
                              Plane y_flux, int i, int j) {
  const Pack growth =
      (get(x_flux, i + 1, j) - get(x_flux, i, j)) + (get(y_flux, i, j + 1) - get(y_flux, i, j));
  return cell_of(at(density, i, j), growth, at(energy, i, j), -(growth * get(pressure, i, j)));
}

// By how much a cell has grown across the sweep, which the second sweep takes back.
TERCET_INLINE Pack growth_across(Sweep sweep, Plane across_flux, int i, int j, int along,
                                 int across) {
  if (!sweep.first) return splat(0.0);
  return beside(across_flux, sweep, i, j, along, across + 1) -
         beside(across_flux, sweep, i, j, along, across);
}

// Masses are carried from stage to stage. CloverLeaf finds them anew from densities and volumes,
// which is the same except at a wall, since it mirrors a flux along a wall one row off. So ghost
// cells, and vertices on or past a wall, are weighed in its way.

// Whether some of the Pack of points at (i, j) lie on or past the walls that close `axis`.
TERCET_INLINE bool meets_walls(int axis, int nx, int ny, int i, int j) {
  return axis == AXIS_X ? i <= 0 || i + TERCET_PACK_WIDTH > nx : j <= 0 || j >= ny;
}

TERCET_INLINE Mask everywhere_if(bool is_so) { return among(0, 0, is_so ? TERCET_PACK_WIDTH : 0); }

// The masses of the cells on either side of the faces (i, j), with those of ghosts put right. In
// the mesh the faces lie at (column, row).
TERCET_INLINE Pair with_ghost_masses(Sweep sweep, VolumeFluxes fluxes, Plane density, Pair masses,
                                     int nx, int ny, int column, int row, int i, int j) {
  const Pack low = beside(density, sweep, i, j, -1, 0), high = get(density, i, j);
  const Pack low_growth =
      growth_across(sweep, fluxes.across, i, j, -1, 0) - net_inflow(fluxes.along, sweep, i, j, -1);
  const Pack high_growth =
      growth_across(sweep, fluxes.across, i, j, 0, 0) - net_inflow(fluxes.along, sweep, i, j, 0);
  const bool is_x = sweep.axis == AXIS_X;
  const Mask on_low_wall = is_x ? among(column, 0, 1) : everywhere_if(row == 0);
  const Mask on_high_wall = is_x ? among(column, nx, nx + 1) : everywhere_if(row == ny);
  const Pair weighed = {choose(on_low_wall, fma(low, low_growth, low), masses.low),
                        choose(on_high_wall, fma(high, high_growth, high), masses.high)};
  return weighed;
}

TERCET_INLINE Thermal cell_flux_at(Sweep sweep, Plane along_flux, Plane density, Plane energy,
                                   Pair masses, int i, int j) {
  return thermal_flux(get(along_flux, i, j), line_at(density, sweep, i, j, 0),
                      line_at(energy, sweep, i, j, 0), masses);
}

// The cell whose mass and energy were these, after the sweep.
TERCET_INLINE Cell cell_update_at(Sweep sweep, Plane across_flux, Pack mass, Pack energy,
                                  Plane mass_flux, Plane energy_flux, int i, int j) {
  const Pack inflow = net_inflow(mass_flux, sweep, i, j, 0);
  const Pack gain = surplus(net_inflow(energy_flux, sweep, i, j, 0), inflow, energy);
  if (!sweep.first) return whole_cell_of(mass + inflow, energy, gain);
  return cell_of(mass + inflow, growth_across(sweep, across_flux, i, j, 0, 0), energy, gain);
}

// The mass after the sweep of two of the four cells round vertex (i, j): those side by side across
// the sweep, `along` steps along it.
TERCET_INLINE Pack cell_pair_mass(Sweep sweep, Plane across_flux, Plane density, int i, int j,
                                  int along) {
  const Pack low = beside(density, sweep, i, j, along, -1);
  const Pack high = beside(density, sweep, i, j, along, 0);
  if (!sweep.first) return low + high;
  return fma(low, growth_across(sweep, across_flux, i, j, along, -1),
             fma(high, growth_across(sweep, across_flux, i, j, along, 0), low + high));
}

TERCET_INLINE Pack face_pair_flux(Sweep sweep, Plane mass_flux, int i, int j, int along) {
  return beside(mass_flux, sweep, i, j, along, -1) + beside(mass_flux, sweep, i, j, along, 0);
}

// A vertex's mass after the sweep, from the sweep's new densities.
TERCET_INLINE Pack weighed_after(Sweep sweep, Plane across_flux, Plane density, int i, int j) {
  return cell_pair_mass(sweep, across_flux, density, i, j, -1) +
         cell_pair_mass(sweep, across_flux, density, i, j, 0);
}

TERCET_INLINE Pack weighed_before(Sweep sweep, Plane across_flux, Plane density, Plane mass_flux,
                                  int i, int j) {
  return weighed_after(sweep, across_flux, density, i, j) +
         (face_pair_flux(sweep, mass_flux, i, j, 1) - face_pair_flux(sweep, mass_flux, i, j, -1));
}

// The masses that were carried to the vertices (i, j), with those on and past a wall put right. In
// the mesh the vertices lie at (column, row). One on a wall keeps its mass if weighing would only
// round it otherwise. A flow that is uniform across the mesh then stays so to the bit, as it must:
// between thin cells the viscosity amplifies any difference.
TERCET_INLINE Pack with_wall_masses(Sweep sweep, Plane across_flux, Plane density, Plane mass_flux,
                                    Pack mass, int nx, int ny, int column, int row, int i, int j) {
  const Pack weighed = weighed_before(sweep, across_flux, density, mass_flux, i, j);
  const Pack rounding = splat(TERCET_BY_PRECISION(0x1p-46, 0x1p-18)) *
                        (mass + weighed_after(sweep, across_flux, density, i, j));
  const Mask is_inner = among(column, 1, row > 0 && row < ny ? nx : 0);
  // Vertices past a wall are read only along the sweep.
  const Mask is_real =
      sweep.axis == AXIS_X ? among(column, 0, nx + 1) : everywhere_if(row >= 0 && row <= ny);
  return choose(is_inner | (is_real & (fabs(weighed - mass) <= rounding)), mass, weighed);
}

TERCET_INLINE Link momentum_flux_at(Sweep sweep, Plane mass_flux, Plane node_mass, Plane xvel,
                                    Plane yvel, int i, int j) {
  const Pack flux =
      face_pair_flux(sweep, mass_flux, i, j, 0) + face_pair_flux(sweep, mass_flux, i, j, 1);
  const Link link = {
      flux, momentum_through(flux, line_at(xvel, sweep, i, j, 1), line_at(yvel, sweep, i, j, 1),
                             pair_at(node_mass, sweep, i, j, 1))};
  return link;
}

TERCET_INLINE Node velocity_update_at(Sweep sweep, Plane node_mass, Plane node_flux,
                                      Plane x_momentum_flux, Plane y_momentum_flux, Plane xvel,
                                      Plane yvel, int i, int j) {
  const Pack inflow = net_inflow(node_flux, sweep, i, j, -1);
  const Pack mass = get(node_mass, i, j) + inflow, per_mass = reciprocal(mass);
  const Pack u = get(xvel, i, j), v = get(yvel, i, j);
  const Node node = {
      mass,
      {fma(surplus(net_inflow(x_momentum_flux, sweep, i, j, -1), inflow, u), per_mass, u),
       fma(surplus(net_inflow(y_momentum_flux, sweep, i, j, -1), inflow, v), per_mass, v)}};
  return node;
}

// q/rho, from a plane of rho e.
TERCET_INLINE Pack viscosity_at(Factors k, Plane heat, Quad u, Quad v, int i, int j) {
  const Vector jump = {get(heat, i + 1, j) - get(heat, i - 1, j),
                       get(heat, i, j + 1) - get(heat, i, j - 1)};
  return specific_viscosity(k, get(heat, i, j), jump, strain_of(u, v));
}

TERCET_KERNELS_END

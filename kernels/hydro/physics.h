// The formulas of the scheme, on values alone.
//
// Volumes, masses and fluxes are per unit cell volume, so a cell's volume is 1. A reciprocal
// is cheaper than a quotient on a GPU, so most quotients are written as products with one.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/hydro/types.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

#define HYDRO_GAMMA 1.4
#define HYDRO_EPSILON 1.0e-16
#define HYDRO_SOUND_SAFETY 0.7
#define HYDRO_VELOCITY_SAFETY 0.5
#define HYDRO_DIVERGENCE_SAFETY 0.7

// A cell's density and specific internal energy, or the fluxes of mass and energy at a face.
typedef struct {
  Pack mass, energy;
} Thermal;

typedef struct {
  Pack x, y;
} Vector;

// The four vertices of a cell, or the four cells round a vertex.
typedef struct {
  Pack lower_left, lower_right, upper_left, upper_right;
} Quad;

// Four consecutive points along a sweep. The interface lies between `low` and `high`.
typedef struct {
  Pack far_low, low, high, far_high;
} Line;

// Velocity differences across a cell, doubled: u_x = 2 (u_R - u_L), u_y = 2 (u_T - u_B).
typedef struct {
  Pack u_x, u_y, v_x, v_y;
} Strain;

TERCET_INLINE Pack left_sum(Quad q) { return q.lower_left + q.upper_left; }
TERCET_INLINE Pack right_sum(Quad q) { return q.lower_right + q.upper_right; }
TERCET_INLINE Pack bottom_sum(Quad q) { return q.lower_left + q.lower_right; }
TERCET_INLINE Pack top_sum(Quad q) { return q.upper_left + q.upper_right; }
TERCET_INLINE Pack quad_sum(Quad q) { return bottom_sum(q) + top_sum(q); }

TERCET_INLINE Strain strain_of(Quad u, Quad v) {
  const Strain strain = {right_sum(u) - left_sum(u), top_sum(u) - bottom_sum(u),
                         right_sum(v) - left_sum(v), top_sum(v) - bottom_sum(v)};
  return strain;
}

// D = (u_R - u_L)/dx + (v_T - v_B)/dy
TERCET_INLINE Pack divergence_of(Grid grid, Strain strain) {
  return strain.u_x * (0.5 * grid.inverse_dx) + strain.v_y * (0.5 * grid.inverse_dy);
}

// p = (gamma - 1) rho e
TERCET_INLINE Pack ideal_gas_pressure(Pack density, Pack energy) {
  return (HYDRO_GAMMA - 1.0) * density * energy;
}

// q/rho = 2 l^2 lambda^2 in compression, where lambda is the strain rate along the pressure
// gradient and l the cell's width that way. `jump` is p(+1) - p(-1) in each direction.
TERCET_INLINE Pack specific_viscosity(Grid grid, Vector jump, Strain strain) {
  const double half_x = 0.5 * grid.inverse_dx;
  const double half_y = 0.5 * grid.inverse_dy;
  const Pack epsilon = splat(HYDRO_EPSILON);
  const Pack zero = splat(0.0);
  const Pack gx = jump.x * half_x;
  const Pack gy = jump.y * half_y;
  const Pack shear = fma(strain.u_y, splat(half_y), strain.v_x * half_x);
  const Pack stretch =
      fma(gx, fma(gx, strain.u_x * half_x, gy * shear), gy * gy * (strain.v_y * half_y));
  const Pack hx = greater(fabs(gx), epsilon);
  const Pack hy = greater(fabs(gy), epsilon);
  const Pack gradient_squared = fma(hx, hx, hy * hy);
  // lambda = stretch/max(|g|^2, epsilon) and l = |h|/max(hx/dx, hy/dy) share one division.
  const Pack scale =
      greater(gradient_squared, epsilon) * greater(hx * grid.inverse_dx, hy * grid.inverse_dy);
  const Pack rate = lesser(stretch, zero) * reciprocal(scale);
  // No fma here: equal and opposite terms must cancel exactly, because q jumps where they do.
  const Mask compressed = grid.dx * strain.u_x + grid.dy * strain.v_y < zero;
  return choose(compressed, (gradient_squared + gradient_squared) * (rate * rate), zero);
}

// 1/dt^2 for the smallest of a cell's sound, velocity and divergence limits. Working with that
// square avoids a root and a division. Infinite where the state is unphysical or not finite.
TERCET_INLINE Pack squared_step_rate(Grid grid, Thermal cell, Pack viscosity, Quad u, Quad v) {
  const double finest = grid.inverse_dx > grid.inverse_dy ? grid.inverse_dx : grid.inverse_dy;
  const double per_sound = finest * (1.0 / HYDRO_SOUND_SAFETY);
  const Pack zero = splat(0.0);
  const Pack infinite = splat(INFINITY);
  const Pack divergence = divergence_of(grid, strain_of(u, v));
  // c^2 + 2 q/rho
  const Pack signal =
      fma(splat(HYDRO_GAMMA * (HYDRO_GAMMA - 1.0)), cell.energy, viscosity + viscosity);
  // NOLINTBEGIN(misc-redundant-expression): the mean of two velocities, over a safety factor
  const Pack x_rate = greater(fabs(left_sum(u)), fabs(right_sum(u))) *
                      (grid.inverse_dx * (0.5 / HYDRO_VELOCITY_SAFETY));
  const Pack y_rate = greater(fabs(bottom_sum(v)), fabs(top_sum(v))) *
                      (grid.inverse_dy * (0.5 / HYDRO_VELOCITY_SAFETY));
  // NOLINTEND(misc-redundant-expression)
  const Pack flow_rate =
      greater(greater(x_rate, y_rate), divergence * (-1.0 / HYDRO_DIVERGENCE_SAFETY));
  const Mask healthy = (cell.mass > zero) & (signal >= splat(grid.least_signal)) &
                       (cell.mass + signal + fabs(divergence) < infinite);
  return choose(healthy, greater(signal * (per_sound * per_sound), flow_rate * flow_rate),
                infinite);
}

// P = p* + q half a step ahead: p* = (p - (gamma - 1) theta (p + q))/(1 + theta), theta = dt D/2.
TERCET_INLINE Pack predicted_pressure(Pack pressure, Pack viscosity, Pack divergence, double dt) {
  const Pack theta = divergence * (0.5 * dt);
  const Pack cooled = fma(theta * (1.0 - HYDRO_GAMMA), pressure + viscosity, pressure);
  return fma(cooled, reciprocal(1.0 + theta), viscosity);
}

// u' = u - dt grad(P)/rho at a vertex, from the four cells round it.
TERCET_INLINE Vector accelerated(Grid grid, Vector velocity, Quad pressure, Quad density,
                                 double dt) {
  const Pack rising = pressure.upper_right - pressure.lower_left;
  const Pack falling = pressure.lower_right - pressure.upper_left;
  const Pack impulse = quotient(splat(-2.0 * dt), quad_sum(density));
  const Vector result = {fma(impulse * grid.inverse_dx, rising + falling, velocity.x),
                         fma(impulse * grid.inverse_dy, rising - falling, velocity.y)};
  return result;
}

// The volume through a face in one step, from the sums of its two old and two new velocities.
TERCET_INLINE Pack swept_volume(Pack old_sum, Pack new_sum, double dt, double inverse_spacing) {
  return (old_sum + new_sum) * (0.25 * dt * inverse_spacing);
}

// rho' = rho/(1 + Theta) and e' = e - Theta P/rho, for a relative change of volume Theta.
TERCET_INLINE Thermal corrected(Thermal cell, Pack pressure, Pack expansion) {
  const Pack volume = 1.0 + expansion;
  const Pack shrink = -expansion * reciprocal(cell.mass * volume);
  const Thermal result = {fma(shrink, cell.mass * cell.mass, cell.mass),
                          fma(shrink, pressure * volume, cell.energy)};
  return result;
}

// The value carried through an interface: the donor's, plus `reach` times van Leer's limited
// slope for the Courant number `sigma`. `forward` is set where the flow runs from low to high.
TERCET_INLINE Pack upwind_value(Line f, Mask forward, Pack sigma, Pack reach) {
  const Pack donor = choose(forward, f.low, f.high);
  const Pack behind = donor - choose(forward, f.far_low, f.far_high);
  const Pack ahead = choose(forward, f.high, f.low) - donor;
  // ((1 + sigma) |behind| + (2 - sigma) |ahead|)/6
  const Pack weight = fma(sigma, splat(1.0 / 6.0), splat(1.0 / 6.0));
  const Pack blend = fma(weight, fabs(behind) - fabs(ahead), 0.5 * fabs(ahead));
  const Pack size = lesser(lesser(fabs(behind), fabs(ahead)), blend);
  const Pack sign = choose(behind * ahead > splat(0.0), copysign(splat(1.0), ahead), splat(0.0));
  return fma(reach * sign, size, donor);
}

// Mass and energy through a face that `flux` of volume crosses. The two volumes are those of the
// cells on either side, before the sweep.
TERCET_INLINE Thermal thermal_flux(Pack flux, Line density, Line energy, Pack low_volume,
                                   Pack high_volume) {
  const Mask forward = flux > splat(0.0);
  const Pack donor_density = choose(forward, density.low, density.high);
  const Pack per_donor_mass = reciprocal(donor_density * choose(forward, low_volume, high_volume));
  const Pack sigma = fabs(flux) * donor_density * per_donor_mass;
  const Pack mass = flux * upwind_value(density, forward, sigma, 1.0 - sigma);
  // The energy's slope is limited with sigma, the fraction of the donor's volume that leaves. It is
  // multiplied by 1 less the fraction of the donor's mass that leaves.
  const Pack reach = fma(-fabs(mass), per_donor_mass, splat(1.0));
  const Thermal result = {mass, mass * upwind_value(energy, forward, sigma, reach)};
  return result;
}

// A cell's density and energy after `gain` has flowed into it.
TERCET_INLINE Thermal remapped_cell(Thermal cell, Pack volume_before, Thermal gain) {
  const Pack mass = fma(cell.mass, volume_before, gain.mass);
  const Thermal result = {
      mass, fma(fma(-gain.mass, cell.energy, gain.energy), reciprocal(mass), cell.energy)};
  return result;
}

// Momentum from one vertex to the next, between which `flux` of mass passes.
TERCET_INLINE Vector momentum_through(Pack flux, Line u, Line v, Pack low_mass, Pack high_mass) {
  const Mask forward = flux >= splat(0.0);
  const Pack sigma = fabs(flux) * reciprocal(choose(forward, low_mass, high_mass));
  const Vector result = {flux * upwind_value(u, forward, sigma, 1.0 - sigma),
                         flux * upwind_value(v, forward, sigma, 1.0 - sigma)};
  return result;
}

// A vertex's velocity after it has gained momentum.
TERCET_INLINE Vector remapped_velocity(Vector velocity, Pack mass_before, Pack mass_after,
                                       Vector gain) {
  const Pack per_mass = reciprocal(mass_after);
  const Vector result = {fma(mass_before, velocity.x, gain.x) * per_mass,
                         fma(mass_before, velocity.y, gain.y) * per_mass};
  return result;
}

TERCET_INLINE Pack quad_squares(Quad q) {
  return (q.lower_left * q.lower_left + q.lower_right * q.lower_right) +
         (q.upper_left * q.upper_left + q.upper_right * q.upper_right);
}

// rho/2 times the mean of |u|^2 over a cell's vertices.
TERCET_INLINE Pack kinetic_energy_density(Pack density, Quad u, Quad v) {
  return 0.125 * density * (quad_squares(u) + quad_squares(v));
}

TERCET_KERNELS_END

// The formulas of the scheme, on values alone.
//
// Volumes, masses and fluxes are per unit cell volume, so a cell's volume is 1. A vertex's mass and
// its fluxes are sums over four cells or faces, and so four times too large. A reciprocal is
// cheaper than a quotient on a GPU, so quotients are written as products with one.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/hydro/types.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

#define HYDRO_GAMMA 1.4
#define HYDRO_EPSILON 1.0e-16
#define HYDRO_SOUND_SAFETY 0.7
#define HYDRO_DIVERGENCE_SAFETY 0.7

// Floors on a component of the pressure's gradient, and on its square. Those in double are
// CloverLeaf's. Those in floats keep the cube a normal number, in the units of a Frame.
#define HYDRO_LEAST_GRADIENT TERCET_BY_PRECISION(HYDRO_EPSILON, 0x1p-40)
#define HYDRO_LEAST_SQUARE TERCET_BY_PRECISION(HYDRO_EPSILON, 0x1p-80)

// A cell's density and specific internal energy, or the fluxes of mass and energy at a face.
typedef struct {
  Pack mass, energy;
} Thermal;

// A cell between two phases of the step, when its volume is not 1.
typedef struct {
  Pack mass, density, energy;
} Cell;

typedef struct {
  Pack x, y;
} Vector;

// The four vertices of a cell, or the four cells round a vertex.
typedef struct {
  Pack lower_left, lower_right, upper_left, upper_right;
} Quad;

// The points on either side of an interface.
typedef struct {
  Pack low, high;
} Pair;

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

// p = (gamma - 1) rho e
TERCET_INLINE Pack ideal_gas_pressure(Pack density, Pack energy) {
  return splat(HYDRO_GAMMA - 1.0) * density * energy;
}

// q/rho = 2 l^2 lambda^2 in compression, where lambda is the strain rate along the pressure
// gradient and l the cell's width that way. `heat` is the cell's rho e, and `jump` the difference
// of its two neighbours' in each direction.
TERCET_INLINE Pack specific_viscosity(Factors k, Pack heat, Vector jump, Strain strain) {
  const Pack half_x = splat(k.half_x), half_y = splat(k.half_y), zero = splat(0.0);
  const Pack gx = jump.x * splat(k.slope_x);
  const Pack gy = jump.y * splat(k.slope_y);
  const Pack shear = fma(strain.u_y, half_y, strain.v_x * half_x);
  const Pack stretch =
      fma(gx, fma(gx, strain.u_x * half_x, gy * shear), gy * gy * (strain.v_y * half_y));
  const Pack hx = greater(fabs(gx), splat(HYDRO_LEAST_GRADIENT));
  const Pack hy = greater(fabs(gy), splat(HYDRO_LEAST_GRADIENT));
  const Pack square = fma(hx, hx, hy * hy);
  // The viscosity follows the gradient's direction and not its size, so rounding in p would switch
  // it on. In floats the floor therefore rises with p.
  const Pack noise = heat * splat(k.noise), least = splat(HYDRO_LEAST_SQUARE);
  const Pack least_square = sizeof(Real) < sizeof(double) ? fma(noise, noise, least) : least;
  // lambda = stretch/max(|g|^2, floor) and 2 l = |h|/max(hx/2dx, hy/2dy) share one division.
  const Pack scale = greater(square, least_square) * greater(hx * half_x, hy * half_y);
  const Pack rate = lesser(stretch, zero) * reciprocal(scale);
  // No fma here: equal and opposite terms must cancel exactly, because q jumps where they do.
  const Mask compressed = splat(k.dx) * strain.u_x + splat(k.dy) * strain.v_y < zero;
  return choose(compressed, (splat(0.5) * square) * (rate * rate), zero);
}

// A cell's energy, or NaN if its density is too small or not finite.
TERCET_INLINE Pack checked_energy(Factors k, Thermal cell) {
  return choose(cell.mass > splat(k.least_density), fma(cell.mass, splat(0.0), cell.energy),
                splat(NAN));
}

// 1/(2 dt)^2 for the smallest of a cell's sound, velocity and divergence limits. Working with that
// square avoids a root and a division. Infinite where the state is unphysical or not finite, given
// the checked_energy().
TERCET_INLINE Pack squared_step_rate(Factors k, Pack energy, Pack viscosity, Quad u, Quad v) {
  const Pack half_x = splat(k.half_x), half_y = splat(k.half_y), infinite = splat(INFINITY);
  const Strain strain = strain_of(u, v);
  const Pack divergence = strain.u_x * half_x + strain.v_y * half_y;
  // c^2 + 2 q/rho
  const Pack signal = fma(splat(HYDRO_GAMMA * (HYDRO_GAMMA - 1.0)), energy, viscosity + viscosity);
  // A face may move by half a cell.
  const Pack x_rate = greater(fabs(left_sum(u)), fabs(right_sum(u))) * half_x;
  const Pack y_rate = greater(fabs(bottom_sum(v)), fabs(top_sum(v))) * half_y;
  const Pack flow_rate =
      greater(greater(x_rate, y_rate), divergence * splat(-0.5 / HYDRO_DIVERGENCE_SAFETY));
  const Mask healthy = (signal >= splat(k.least_signal)) & (signal + fabs(divergence) < infinite);
  return choose(healthy, greater(signal * splat(k.per_sound), flow_rate * flow_rate), infinite);
}

// P = p* + q half a step ahead: p* = (p - (gamma - 1) theta (p + q))/(1 + theta), where theta is
// dt/2 times the divergence. `viscosity` is q/rho.
TERCET_INLINE Pack predicted_pressure(Factors k, Thermal cell, Pack viscosity, Strain strain) {
  const Pack theta = fma(strain.u_x, splat(k.sweep_x), strain.v_y * splat(k.sweep_y));
  const Pack work = fma(splat(HYDRO_GAMMA - 1.0), cell.energy, viscosity);
  const Pack cooled = splat(HYDRO_GAMMA - 1.0) * fnma(theta, work, cell.energy);
  return cell.mass * fma(cooled, reciprocal(splat(1.0) + theta), viscosity);
}

// u' = u - dt grad(P)/rho at a vertex, from the four cells round it.
TERCET_INLINE Vector accelerated(Factors k, Vector velocity, Quad pressure, Pack per_mass) {
  const Pack rising = pressure.upper_right - pressure.lower_left;
  const Pack falling = pressure.lower_right - pressure.upper_left;
  const Vector result = {fma(splat(k.push_x) * (rising + falling), per_mass, velocity.x),
                         fma(splat(k.push_y) * (rising - falling), per_mass, velocity.y)};
  return result;
}

// The cell of this mass and of volume 1 + growth, whose energy rises by gain/mass. One division
// gives the reciprocals of both mass and volume. Without growth or gain, nothing is rounded.
TERCET_INLINE Cell cell_of(Pack mass, Pack growth, Pack energy, Pack gain) {
  const Pack per_both = reciprocal(fma(mass, growth, mass));
  const Pack per_mass = fma(per_both, growth, per_both);
  const Cell cell = {mass, fnma(mass * growth, per_both * mass, mass), fma(gain, per_mass, energy)};
  return cell;
}

// The same for a volume of 1.
TERCET_INLINE Cell whole_cell_of(Pack mass, Pack energy, Pack gain) {
  const Cell cell = {mass, mass, fma(gain, reciprocal(mass), energy)};
  return cell;
}

// `reach` times van Leer's slope for the Courant number `sigma`, plus `base`. The slope follows
// from the differences across an interface and upwind of it. It is kept between 0 and the smaller
// one, and is otherwise ((2 - sigma) across + (1 + sigma) upwind)/6.
TERCET_INLINE Pack add_slope(Pack base, Pack reach, Pack across, Pack upwind, Pack sigma) {
  const Pack sixth = splat(1.0 / 6.0), zero = splat(0.0);
  const Pack of_upwind = fma(sigma, sixth, sixth), of_across = fnma(sigma, sixth, splat(1.0 / 3.0));
#if TERCET_PACK_WIDTH == 1  // the same value with fewer minima, which cost a GPU three instructions
  const Pack sign = copysign(splat(1.0), across), behind = upwind * sign;
  const Pack size =
      lesser(lesser(fabs(across), behind), fma(of_upwind, behind, of_across * fabs(across)));
  return fma(reach * choose(size > zero, sign, zero), size, base);
#else
  const Pack blend = fma(of_upwind, upwind, of_across * across);
  const Pack slope = lesser(greater(blend, lesser(greater(across, upwind), zero)),
                            greater(lesser(across, upwind), zero));
  return fma(reach, slope, base);
#endif
}

// What `flux` carries through an interface: the donor's value, and its slope. `forward` is set
// where the flow runs from low to high, and `reach` is |flux| times the share that stays behind.
TERCET_INLINE Pack carried(Line f, Mask forward, Pack sigma, Pack flux, Pack reach) {
  const Pack upwind = choose(forward, f.low - f.far_low, f.far_high - f.high);
  return add_slope(flux * choose(forward, f.low, f.high), reach, f.high - f.low, upwind, sigma);
}

// Mass and energy through a face that `flux` of volume crosses, between cells of these masses.
TERCET_INLINE Thermal thermal_flux(Pack flux, Line density, Line energy, Pair masses) {
  const Mask forward = flux > splat(0.0);
  const Pack volume = fabs(flux), per_mass = reciprocal(choose(forward, masses.low, masses.high));
  const Pack sigma = volume * choose(forward, density.low, density.high) * per_mass;
  const Pack mass = carried(density, forward, sigma, flux, fnma(volume, sigma, volume));
  // The energy's slope is limited with sigma, the share of the donor's volume that leaves. Its
  // reach follows from the share of the mass.
  const Pack moved = fabs(mass);
  const Thermal result = {
      mass, carried(energy, forward, sigma, mass, fnma(moved * per_mass, moved, moved))};
  return result;
}

// Momentum from one vertex to the next, between which `flux` of mass passes.
TERCET_INLINE Vector momentum_through(Pack flux, Line u, Line v, Pair masses) {
  const Mask forward = flux > splat(0.0);
  const Pack moved = fabs(flux);
  const Pack sigma = moved * reciprocal(choose(forward, masses.low, masses.high));
  const Pack reach = fnma(moved, sigma, moved);
  const Vector result = {carried(u, forward, sigma, flux, reach),
                         carried(v, forward, sigma, flux, reach)};
  return result;
}

// What an inflow brings of energy or momentum, beyond what its mass would hold at the point's own
// value. Over the new mass, that is the change of the value.
TERCET_INLINE Pack surplus(Pack inflow, Pack mass_inflow, Pack value) {
  return fnma(mass_inflow, value, inflow);
}

TERCET_INLINE Pack quad_squares(Quad q) {
  return (q.lower_left * q.lower_left + q.lower_right * q.lower_right) +
         (q.upper_left * q.upper_left + q.upper_right * q.upper_right);
}

// rho/2 times the mean of |u|^2 over a cell's vertices.
TERCET_INLINE Pack kinetic_energy_density(Pack density, Quad u, Quad v) {
  return splat(0.125) * density * (quad_squares(u) + quad_squares(v));
}

TERCET_KERNELS_END

// What the kernels of inlets, outlets and walls take. Pressures are divided by the density.
#pragma once

#include "kernels/vms/types.h"

TERCET_TYPES_BEGIN(tercet::vms)

// A Womersley inlet's speed is a sum of shapes: the steady one, and two for each harmonic.
enum { WOMERSLEY_HARMONICS = 8, WOMERSLEY_SHAPES = 1 + 2 * WOMERSLEY_HARMONICS };

typedef struct {
  double direction[3];
  double factors[WOMERSLEY_SHAPES];
} InletPhase;

// One member's outlet; docs/vms-pulsatile.md has the symbols. For a plain resistance Rd and `time`
// are 0, and for an outflow Rp is too.
typedef struct {
  double proximal, distal;  // Rp, Rd
  double time;              // Rd C
  double share;             // w, of the area of all outlets
  double yield;             // y/dt: the sum of |n_A|^2/m_A over its free nodes
  Index record;             // the place of its face's record
} OutletSettings;

typedef struct {
  double stored;                  // Pc
  double flow_sum, pressure_sum;  // integrals over the cycle so far
  double least_pressure, most_pressure;
} OutletState;

// One member's outlets together.
typedef struct {
  double impedance;   // Z
  double held_until;  // the time up to which each Pc stands still
  double watch_from;  // and from which an imbalance counts
} LevelSettings;

typedef struct {
  double level;                 // g
  double imbalance, peak_flow;  // the largest |e| and flow, in the cycle so far
} LevelState;

TERCET_TYPES_END

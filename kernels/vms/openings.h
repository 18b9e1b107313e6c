// Kernels of inlets and outlets. docs/vms-pulsatile.md has the symbols.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/face_types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Sets the velocity in each of a list of boundary terms. The member's terms begin at `first`.
TERCET_KERNEL shape_inflow(Team team, Index count, TERCET_IN(int) terms, TERCET_IN(double) shapes,
                           InletPhase phase, Index first, TERCET_OUT(double) term_vectors) {
  TERCET_FOR_SHARE(team, k, count) {
    double speed = 0;
    TERCET_UNROLL
    for (int shape = 0; shape < WOMERSLEY_SHAPES; ++shape)
      speed += phase.factors[shape] * shapes[shape * count + k];
    store_record(term_vectors, (first + terms[k]) * 4,
                 speed * record_of(phase.direction[0], phase.direction[1], phase.direction[2], 0));
  }
}

// An outlet over one step: its pressure less that of gravity is a + b q at the flow q, and a load x
// lowers its flow by y x. d = 1/(1 + y b), and r = d (a + b Q*) for the unloaded flow Q*.
typedef struct {
  double b, y, d, r;
} Response;

TERCET_INLINE Response response_of(OutletSettings outlet, double stored, TERCET_IN(double) faces,
                                   double unloaded_flow, double dt, bool is_held) {
  const double beyond = faces[outlet.record + FACE_PRESSURE];
  const double memory = is_held && outlet.time > 0 ? 1 : outlet.time / (outlet.time + dt);
  const double a = beyond + memory * (stored - beyond) - faces[outlet.record + FACE_HYDROSTATIC];
  const double b = outlet.proximal + (1 - memory) * outlet.distal;
  const double y = dt * outlet.yield, d = 1 / (1 + y * b);
  const Response response = {b, y, d, d * (a + b * unloaded_flow)};
  return response;
}

typedef struct {
  int members;
  int count;                                // of each member's outlets
  TERCET_IN(OutletSettings) settings;       // [member][outlet]
  TERCET_INOUT(OutletState) states;         // the same
  TERCET_IN(LevelSettings) level_settings;  // [member]
  TERCET_INOUT(LevelState) levels;          // the same
} OutletArrays;

// Finds each outlet's load x and the level g, and steps the Windkessels to `time`. A member's
// `flows` are Q* of each of its outlets, and then the outward flow through all other faces.
TERCET_KERNEL load_outlets(Team team, OutletArrays arrays, double dt, double time,
                           TERCET_IN(double) flows, TERCET_INOUT(double) faces) {
  const int count = arrays.count;
  TERCET_FOR_EACH(team, member, 0, arrays.members) {
    const LevelSettings own = arrays.level_settings[member];
    const bool is_held = time <= own.held_until;
    const int first = member * count;
    const double inflow = -flows[first + count + member];
    double s = 0, n = 0, m = own.impedance, f = 0, excess = -inflow;
    for (int k = first; k < first + count; ++k) {
      const OutletSettings outlet = arrays.settings[k];
      const Response at =
          response_of(outlet, arrays.states[k].stored, faces, flows[k + member], dt, is_held);
      s += outlet.share * at.d;
      n += at.y * at.d;
      m += outlet.share * outlet.share * at.d * at.b;
      f += outlet.share * at.r;
      excess += flows[k + member] - at.y * at.r;
    }
    const double determinant = s * s + m * n;
    const double level = (s * f - m * excess) / determinant;
    const double imbalance = (s * excess + n * f) / determinant;

    double crossing = fabs(inflow);  // all that enters, and all that leaves
    for (int k = first; k < first + count; ++k) {
      const OutletSettings outlet = arrays.settings[k];
      OutletState state = arrays.states[k];
      const Response at = response_of(outlet, state.stored, faces, flows[k + member], dt, is_held);
      const double load = at.r - at.d * (level + at.b * outlet.share * imbalance);
      const double flow = flows[k + member] - at.y * load,
                   pressure = load + level + faces[outlet.record + FACE_HYDROSTATIC];
      faces[outlet.record + FACE_VALUE] = load;
      state.stored = pressure - outlet.proximal * (flow - outlet.share * imbalance);
      state.flow_sum += dt * flow;
      state.pressure_sum += dt * pressure;
      if (pressure < state.least_pressure) state.least_pressure = pressure;
      if (pressure > state.most_pressure) state.most_pressure = pressure;
      arrays.states[k] = state;
      crossing += fabs(flow);
    }
    LevelState all = arrays.levels[member];
    all.level = level;
    if (time >= own.watch_from && fabs(imbalance) > all.imbalance) all.imbalance = fabs(imbalance);
    if (0.5 * crossing > all.peak_flow) all.peak_flow = 0.5 * crossing;
    arrays.levels[member] = all;
  }
}

TERCET_KERNELS_END

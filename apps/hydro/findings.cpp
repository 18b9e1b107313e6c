#include "apps/hydro/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/hydro/solver/flow.h"
#include "kernels/hydro/physics.h"

namespace tercet::hydro {
namespace {

double speed_of(const StateConfig& state) { return std::hypot(state.xvel, state.yvel); }

double sound_speed_of(const StateConfig& state) {
  return std::sqrt(HYDRO_GAMMA * (HYDRO_GAMMA - 1) * state.energy);
}

// In double, the scheme's viscosity fades where the squared gradient of the pressure nears 1e-16.
void judge_units(const Problem& problem, std::vector<Finding>& findings) {
  double pressure = 0;
  for (const auto& [number, state] : problem.states)
    pressure = std::max(pressure, state.density * (state.energy + std::pow(speed_of(state), 2)));
  const double gradient = pressure / std::max(problem.dx(), problem.dy());
  if (gradient == 0 || gradient >= 1e-6) return;
  findings.push_back(wrong(
      "small-units",
      fmt::format("in these units the pressure changes by at most {:.1e} over a unit of length, "
                  "and below 1e-6 the scheme forms no true shocks. Multiply every density by "
                  "1e{:.0f}, which changes nothing but the unit of mass",
                  gradient, std::ceil(-std::log10(gradient)))));
}

// The largest change of velocity that a wave brings, by linear acoustics: from a state's noise, or
// from its meeting a closed wall or another state.
double strongest_wave(const Problem& problem) {
  double wave = 0;
  for (const auto& [number, a] : problem.states) {
    wave =
        std::max({wave, problem.noise * sound_speed_of(a), problem.open_walls ? 0 : speed_of(a)});
    for (const auto& [other, b] : problem.states) {
      // |p_a - p_b|/(rho_a c_a + rho_b c_b), over rho_a so that no product overflows.
      const double ratio = b.density / a.density;
      const double jump = (HYDRO_GAMMA - 1) * std::abs(a.energy - ratio * b.energy);
      const double impedance = sound_speed_of(a) + ratio * sound_speed_of(b);
      wave = std::max(
          {wave, jump > 0 ? jump / impedance : 0, std::hypot(a.xvel - b.xvel, a.yvel - b.yvel)});
    }
  }
  return wave;
}

// docs/hydro.md gives the errors that these limits follow from.
void judge_floats(const Problem& problem, std::vector<Finding>& findings) {
  constexpr double most_contrast = 1e5, least_wave = 1e-3, least_change = 1e-5;
  constexpr const char* cure = "use --precision double";
  double lightest = INFINITY, densest = 0, fastest = 0;
  for (const auto& [number, state] : problem.states) {
    lightest = std::min(lightest, state.density);
    densest = std::max(densest, state.density);
    fastest = std::max({fastest, sound_speed_of(state), speed_of(state)});
  }
  if (densest > most_contrast * lightest) {
    findings.push_back(
        wrong("density-contrast",
              fmt::format(
                  "one state is {:.1e} times as dense as another, and above {:.0e} its rounding in "
                  "floats swamps the lighter gas: {}",
                  densest / lightest, most_contrast, cure)));
  }
  // States that balance but for the rounding of their doubles make no wave.
  const double wave = fastest > 0 ? strongest_wave(problem) / fastest : 0;
  if (wave < 1e-14) return;
  const double dt = std::min({HYDRO_SOUND_SAFETY * std::min(problem.dx(), problem.dy()) / fastest,
                              problem.max_timestep.value_or(INFINITY),
                              problem.timestep_rise > 1 ? INFINITY : problem.initial_timestep});
  const double crossed = fastest * dt / std::max(problem.dx(), problem.dy());
  if (wave < least_wave) {
    findings.push_back(
        wrong("weak-waves",
              fmt::format("the strongest wave changes the velocity by {:.1e} of the fastest "
                          "sound or flow, and below {:.0e} floats blur it: {}",
                          wave, least_wave, cure)));
  } else if (wave * crossed < least_change) {
    findings.push_back(
        wrong("short-steps",
              fmt::format(
                  "a wave crosses {:.1e} of a cell's longer side in a step, which changes the cell "
                  "too little for floats: allow longer steps, make the cells squarer, or {}",
                  crossed, cure)));
  }
}

}  // namespace

std::vector<Finding> findings_of(const Config& config, Precision precision) {
  std::vector<Finding> findings;
  (precision == Precision::in_single ? judge_floats : judge_units)(config.problem, findings);
  for (const auto& [number, state] : config.problem.states) {
    const std::string name = fmt::format("state {}", number);
    // The viscosity follows the pressure's gradient, which a cold gas lacks.
    if (const double square = std::pow(speed_of(state), 2); state.energy < 1e-10 * square) {
      findings.push_back(
          wrong("cold-flow", fmt::format("{}: {} moves with no internal energy, so it can form "
                                         "no shock: give it an energy of {:.0e} or more",
                                         config.origin(name), name, 1e-6 * square)));
    }
    if (paints_anything(config.problem, number)) continue;
    findings.push_back(wrong(
        "idle-state", fmt::format("{}: {} paints nothing{}", config.origin(name), name,
                                  state.geometry == Geometry::point
                                      ? ": a point must lie exactly a hundredth of a cell below "
                                        "and left of a vertex. For one cell, give a rectangle"
                                      : "")));
  }
  return findings;
}

}  // namespace tercet::hydro

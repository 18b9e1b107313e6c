#include "apps/hydro/solver/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/hydro/solver/picture.h"
#include "apps/hydro/solver/snapshot.h"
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

// The gas at the start, without the states that later ones cover.
struct Start {
  explicit Start(Problem problem) {
    const Picture picture = picture_of(problem);
    std::erase_if(problem.states,
                  [&](const auto& own) { return !picture.states.contains(own.first); });
    bool has_x = picture.varies_in_x || problem.noise > 0;
    bool has_y = picture.varies_in_y || problem.noise > 0;
    for (const auto& [number, state] : problem.states) {
      lightest = std::min(lightest, state.density);
      densest = std::max(densest, state.density);
      flow = std::max(flow, speed_of(state));
      fastest = std::max({fastest, sound_speed_of(state), flow});
      has_x = has_x || state.xvel != 0;
      has_y = has_y || state.yvel != 0;
    }
    cell = std::max(has_x ? problem.dx() : 0, has_y ? problem.dy() : 0);
    // States that balance but for the rounding of their doubles make no wave.
    wave = strongest_wave(problem);
    if (wave <= 1e-14 * fastest) wave = 0;
  }

  // Whether nothing will change, though the gas may be in uniform motion.
  [[nodiscard]] bool is_steady() const { return wave == 0 && (flow == 0 || lightest == densest); }

  double lightest = INFINITY, densest = 0;
  double flow = 0, wave = 0, fastest = 0;  // speeds; the last is of sound or flow
  double cell = 0;                         // its longest side along which anything changes
};

constexpr const char* cure = "use --precision double";

// docs/hydro.md gives the errors that these limits follow from.
void judge_floats(const Problem& problem, std::vector<Finding>& findings) {
  constexpr double most_contrast = 1e5, least_speed = 1e-3, least_change = 1e-5;
  const Start start(problem);
  if (start.densest > most_contrast * start.lightest) {
    findings.push_back(
        wrong("density-contrast",
              fmt::format(
                  "one state is {:.1e} times as dense as another, and above {:.0e} its rounding in "
                  "floats swamps the lighter gas: {}",
                  start.densest / start.lightest, most_contrast, cure)));
  }
  if (start.is_steady()) return;
  // Without a wave, all that happens is that the flow carries its contrast of density along.
  const double speed = start.wave > 0 ? start.wave : start.flow;
  const double dt =
      std::min({HYDRO_SOUND_SAFETY * std::min(problem.dx(), problem.dy()) / start.fastest,
                problem.max_timestep.value_or(INFINITY),
                problem.timestep_rise > 1 ? INFINITY : problem.initial_timestep});
  const double change =
      speed * dt / start.cell * (start.wave > 0 ? 1 : 1 - start.lightest / start.densest);
  if (speed < least_speed * start.fastest) {
    findings.push_back(
        wrong("weak-waves",
              fmt::format("the strongest motion is {:.1e} of the fastest sound or flow, and below "
                          "{:.0e} floats blur it: {}",
                          speed / start.fastest, least_speed, cure)));
  } else if (change < least_change) {
    findings.push_back(
        wrong("short-steps",
              fmt::format("a step changes a cell by only {:.1e} of itself, and below {:.0e} floats "
                          "lose that: allow longer steps, make the cells squarer, or {}",
                          change, least_change, cure)));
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

// Each time that sound crosses a cell, rounding adds about 1e-7 of its speed to the velocity, at
// random.
std::optional<Finding> drowned_flow(const Problem& problem, const Solver& solver,
                                    const Communicator& world) {
  if (Start(problem).is_steady()) return std::nullopt;
  double squared_speed = 0, hottest = 0;
  const Block& block = solver.block();
  for_each_point(block, solver.state(), block.cells(), [&](const Snapshot& state, int i, int j) {
    const double u = state.value(xvel, i, j), v = state.value(yvel, i, j);
    squared_speed = std::max(squared_speed, u * u + v * v);
    hottest = std::max(hottest, state.value(energy, i, j));
  });
  const double speed = std::sqrt(world.max(squared_speed));
  const double sound = sound_speed_of({.energy = world.max(hottest)});
  const double crossings = std::min<double>(
      sound * solver.time() / std::min(problem.dx(), problem.dy()), solver.step_number());
  constexpr double allowed = 3e-3;
  const double noise = 1e-7 * sound * std::sqrt(crossings);
  if (noise <= allowed * speed) return std::nullopt;
  return wrong("weak-waves",
               fmt::format("the fastest gas now moves at {:.2g}, and rounding in floats has added "
                           "about {:.2g}, which is over {}% of that: {}",
                           speed, noise, 100 * allowed, cure));
}

}  // namespace tercet::hydro

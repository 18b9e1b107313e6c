#include "apps/vms/setup/scales.h"

#include <fmt/format.h>

#include <numbers>

#include "apps/vms/setup/records.h"
#include "kernels/vms/types.h"

namespace tercet::vms {
namespace {

[[noreturn]] void refuse(const Config& config, std::string_view cause) {
  throw SharedError(ExitStatus::bad_input, fmt::format("{}: {}", config.name, cause));
}

double diagonal_of(const TetPart& part, const Communicator& world) {
  Bounds bounds;
  for (const Point position : part.positions) bounds.add(position);
  for (std::size_t d = 0; d < 3; ++d) {
    bounds.lower[d] = world.min(bounds.lower[d]);
    bounds.upper[d] = world.max(bounds.upper[d]);
  }
  return bounds.diagonal();
}

double largest_initial_speed(const Domain& domain) {
  double largest = 0;
  for (std::size_t node = 0; node < domain.part.node_count(); ++node) {
    largest = std::max(largest, norm(point_at(domain.initial_state, STATE_SIZE * node)));
  }
  return largest;
}

double largest_boundary_speed(const Config& config, const Domain& domain,
                              const Communicator& world) {
  const Problem& problem = config.problem;
  const bool unsteady = std::ranges::any_of(problem.faces, [](const Face& face) {
    return face.velocity.varies_in_time() || face.flow_rate.varies_in_time();
  });
  if (unsteady && !problem.end_time() && !problem.fluid.reference_speed) {
    refuse(config, "a boundary velocity depends on t, so give time.end or fluid.reference_speed");
  }
  double largest = 0;
  world.together([&] {
    largest = domain.boundary.largest_speed(!unsteady             ? 0
                                            : problem.time.cycles ? problem.pulse.period
                                                                  : problem.time.end.value_or(0));
  });
  return world.max(largest);
}

// A pressure step of p starts a wave whose speed of flow is p/(rho c).
void check_initial_pressure(const Problem& problem, const Domain& domain, const Scales& scales,
                            const Communicator& world, Console& console) {
  if (!problem.initial.pressure || problem.has_floating_level() || !problem.has_outlet()) return;
  const double density = problem.fluid.density;
  const double initial = density * domain.outlet_pressure(problem, domain.initial_state, world);
  double given = 0;
  world.together([&] {
    given = domain.over_outlets(
        problem, [&](std::size_t face) { return problem.faces[face].pressure({}, 0); });
  });
  if (std::abs(initial - given) <= 0.1 * density * scales.sound_speed * scales.sound_speed) return;
  console.note(warning(
      "rough-start",
      fmt::format("initial.pressure is {:.4g} at the outlets, whose own is {:.4g}, so the run "
                  "starts with a blast and may "
                  "diverge: make them agree, or leave it out",
                  initial, given)));
}

}  // namespace

Scales choose_scales(const Config& config, const Domain& domain, const Communicator& world,
                     Console& console) {
  const Fluid& fluid = config.problem.fluid;
  const double initial_speed = world.max(largest_initial_speed(domain));
  const double boundary_speed = largest_boundary_speed(config, domain, world);
  const double omega = config.problem.pulse.omega;
  Scales scales{.speed = fluid.reference_speed.value_or(std::max(initial_speed, boundary_speed)),
                .length = fluid.reference_length.value_or(diagonal_of(domain.part, world))};
  scales.sound_speed =
      fluid.sound_speed.value_or(10 * std::max(scales.speed, omega * scales.length));
  if (scales.sound_speed == 0) {
    refuse(config,
           "the flow starts from rest and no boundary moves, so give the largest speed that you "
           "expect as fluid.reference_speed");
  }
  if (const double helmholtz = omega * scales.length / scales.sound_speed; helmholtz > 0.2) {
    console.note(
        warning("slow-sound",
                fmt::format("omega L/c is {:.2g}, so sound waves will distort the outflow: raise "
                            "fluid.sound_speed to {:.3g} or more",
                            helmholtz, 5 * omega * scales.length)));
  }
  const double smooth_ramp =
      initial_speed == 0 && boundary_speed > 0 ? 4 * scales.length / scales.sound_speed : 0;
  // A quarter of a period keeps the start's acceleration to that of the pulse itself.
  const double pulse_ramp = smooth_ramp > 0 && omega > 0 ? 0.5 * std::numbers::pi / omega : 0;
  scales.ramp = config.problem.time.ramp.value_or(std::max(smooth_ramp, pulse_ramp));
  if (scales.ramp < smooth_ramp) {
    console.note(warning(
        "rough-start",
        fmt::format(
            "time.ramp is shorter than 4 L/c = {:.3g}, so the start will excite sound waves",
            smooth_ramp)));
  }
  check_initial_pressure(config.problem, domain, scales, world, console);
  return scales;
}

double cfl_rate(const Config& config, const Scales& scales, double eigenvalue_bound) {
  return (scales.sound_speed + scales.speed) * std::sqrt(eigenvalue_bound) +
         config.problem.fluid.viscosity * eigenvalue_bound;
}

// The step of the deck's CFL number is shortened to divide the period, or else the time, evenly.
Timeline choose_timeline(const Config& config, const Scales& scales, double eigenvalue_bound,
                         Epoch epoch) {
  const Timing& time = config.problem.time;
  double dt = time.dt.value_or(time.cfl / cfl_rate(config, scales, eigenvalue_bound));
  auto steps = static_cast<double>(time.steps.value_or(most_steps + 1));
  if (time.cycles) {
    const double period = config.problem.pulse.period;
    if (!time.dt) dt = period / std::ceil(period / dt);
    // The step nearest the end of the last cycle. If that end lies half-way between two steps, the
    // loop below picks the one that Timeline::is_at_multiple does.
    const double last =
        static_cast<double>(epoch.step) +
        std::max(std::round((static_cast<double>(*time.cycles) * period - epoch.time) / dt), 0.0);
    steps = std::min(steps, last);
    for (const double near : {last - 1, last + 1}) {
      const Timeline timeline{epoch, dt};
      if (steps == last && last <= most_steps && period > 3 * dt &&
          timeline.is_at_multiple(static_cast<Index>(near), period))
        steps = near;
    }
  }
  if (time.end) {
    const double left =
        std::max(*time.end - epoch.time - 1e-13 * *time.end, 0.0);  // an end of N dt takes N steps
    const double to_end = std::ceil(left / dt);
    if (!time.dt && !time.cycles && to_end > 0) dt = (*time.end - epoch.time) / to_end;
    steps = std::min(steps, static_cast<double>(epoch.step) + to_end);
  }
  const bool reaches_end = dt > 0 && steps <= most_steps;
  if (!reaches_end) {
    refuse(config,
           fmt::format("a time step of {:.3g} would never reach the end: check the units", dt));
  }
  return {epoch, dt, static_cast<Index>(steps)};
}

}  // namespace tercet::vms

#include "apps/vms/setup/scales.h"

#include <fmt/format.h>

#include <numbers>

#include "apps/vms/setup/records.h"
#include "common/reduce/host_sums.h"
#include "kernels/vms/types.h"

namespace tercet::vms {
namespace {

[[noreturn]] void refuse(const Config& config, std::string_view cause) {
  throw SharedError(ExitStatus::bad_input, fmt::format("{}: {}", config.name, cause));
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
  if (unsteady && !problem.end_time() && !problem.time.period && !problem.fluid.reference_speed) {
    refuse(config, "a boundary velocity depends on t, so give time.end or fluid.reference_speed");
  }
  double largest = 0;
  world.together([&] {
    const double span =
        problem.time.cycles ? problem.period : problem.time.end.value_or(problem.period);
    largest = domain.boundary.largest_speed(unsteady ? span : 0);
  });
  return world.max(largest);
}

// The domain as a pipe, whose pressure falls by 8 nu/r^2 times the mean speed in each unit of
// length.
struct Pipe {
  double volume = 0;
  double friction =
      0;  // nu/r^2, where r is twice the volume over the area that the fluid sticks to
};

Pipe pipe_like(const Problem& problem, const Domain& domain, const Communicator& world) {
  std::vector<double> blocks(domain.part.block_count());
  domain.part.for_each_element([&](std::size_t block, const std::array<std::size_t, 4>& nodes) {
    blocks[block] += signed_volume(domain.part.positions_of(nodes));
  });
  HostSums sum(1);
  for (const double block : blocks) sum.add(0, block);
  const double volume = std::move(sum).over_all_ranks(world).front();
  double area = 0;
  for (std::size_t k = 0; const Face& face : problem.faces) {
    if (face.type == FaceType::wall || face.type == FaceType::velocity)
      area += domain.boundary.surfaces()[k].area;
    ++k;
  }
  return {volume, problem.fluid.viscosity * std::pow(area / (2 * volume), 2)};
}

// The peak speed at which friction, inertia and the outlets' resistances take up a difference of
// heads. Any real vessel loses enough to hold it under four times Bernoulli's.
double driven_speed(const Problem& problem, const Domain& domain, const Scales& scales, Pipe pipe) {
  const Pulse& pulse = scales.pulse;
  const double drive = pulse.mean_drive + pulse.swinging_drive;
  if (drive == 0) return 0;
  const double length = std::min(scales.length, 2 * pipe.volume / domain.outlet_area(problem));
  // The head over the peak speed, by way of the two outlets that resist least.
  const auto loss = [&](bool is_steady) {
    std::vector<double> resistances;
    for (std::size_t k = 0; const Face& face : problem.faces) {
      const double resistance = face.windkessel.proximal + (is_steady ? face.windkessel.distal : 0);
      if (face.is_outlet())
        resistances.push_back(0.5 * resistance / problem.fluid.density *
                              domain.boundary.surfaces()[k].area);
      ++k;
    }
    std::ranges::sort(resistances);
    return (4 * pipe.friction + (is_steady ? 0 : pulse.omega)) * length + resistances[0] +
           resistances[1];
  };
  const double steady = pulse.mean_drive > 0 ? pulse.mean_drive / loss(true) : 0;
  const double swinging = pulse.swinging_drive > 0 ? pulse.swinging_drive / loss(false) : 0;
  return std::min(steady + swinging, 4 * std::sqrt(2 * drive));
}

// Ten times each speed of the flow, so that the fluid yields by about a hundredth. The last term
// lets the pressure spread along a narrow vessel within one viscous time.
double quiet_sound_speed(const Scales& scales, Pipe pipe) {
  const Pulse& pulse = scales.pulse;
  const double swing = std::max(pulse.omega, pulse.sharpness) * scales.length;
  const double viscous_drop =
      8 * pipe.friction * scales.length * std::max(0.5 * scales.speed, swing);
  return std::max(10 * std::max({scales.speed, swing, std::sqrt(viscous_drop)}),
                  2.5 * pipe.friction * scales.length);
}

// For a steady state.
double longest_wait(const Problem& problem, const Scales& scales) {
  double wait = 200 * std::max(scales.settling, scales.ringing());
  for (const Face& face : problem.faces)
    wait = std::max(wait, 15 * face.windkessel.distal * face.windkessel.capacitance);
  return scales.ramp + wait;
}

// Only an inflow that leaves by outlets measures the sound, as flow_imbalance.
void check_sound_speed(const Problem& problem, const Scales& scales, bool has_inflow,
                       Console& console) {
  const double least = 4 * std::max(scales.pulse.omega, scales.pulse.sharpness) * scales.length;
  if (scales.sound_speed >= least) return;
  console.note(
      wrong_if(!(has_inflow && problem.has_outlet()) && !problem.time.steps, "slow-sound",
               fmt::format("omega L/c is {:.2g}, so sound waves will distort the flow: raise "
                           "fluid.sound_speed to {:.3g} or more",
                           0.25 * least / scales.sound_speed, 1.01 * least)));
}

}  // namespace

Scales choose_scales(const Config& config, const Domain& domain, const Communicator& world,
                     Console& console) {
  const Problem& problem = config.problem;
  const Fluid& fluid = problem.fluid;
  const double initial_speed = world.max(largest_initial_speed(domain));
  const double boundary_speed = largest_boundary_speed(config, domain, world);
  const Pipe pipe = pipe_like(problem, domain, world);
  Scales scales{.length = fluid.reference_length.value_or(domain.part.bounds(world).diagonal()),
                .pulse = find_pulse(problem, domain, world)};
  scales.speed = fluid.reference_speed.value_or(
      std::max({initial_speed, boundary_speed, driven_speed(problem, domain, scales, pipe)}));
  scales.sound_speed = fluid.sound_speed.value_or(quiet_sound_speed(scales, pipe));
  if (scales.sound_speed == 0 || (scales.speed == 0 && !fluid.sound_speed && fluid.local_force())) {
    refuse(
        config,
        "the flow starts from rest and no boundary drives it, so give the largest speed that you "
        "expect as fluid.reference_speed");
  }
  check_sound_speed(problem, scales, boundary_speed > 0, console);
  if (!fluid.sound_speed && !problem.time.dt) scales.most_sound_speed = 8 * scales.sound_speed;
  scales.settling =
      1 / std::max({scales.speed / scales.length, pipe.friction, 0.01 / scales.ringing()});

  const double smooth_ramp = initial_speed == 0 && boundary_speed > 0 ? scales.ringing() : 0;
  // A quarter of a period keeps the start's acceleration to that of the pulse itself.
  const double omega = scales.pulse.omega;
  const double pulse_ramp = smooth_ramp > 0 && omega > 0 ? 0.5 * std::numbers::pi / omega : 0;
  scales.ramp = problem.time.ramp.value_or(std::max(smooth_ramp, pulse_ramp));
  if (scales.ramp < smooth_ramp) {
    console.note(warning(
        "rough-start",
        fmt::format(
            "time.ramp is shorter than 4 L/c = {:.3g}, so the start will excite sound waves",
            smooth_ramp)));
  }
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
  if (time.is_until_steady()) steps = std::ceil(longest_wait(config.problem, scales) / dt);
  if (time.cycles) {
    const double period = config.problem.period;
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

#include "apps/vms/solver/step_cost.h"

#include <fmt/format.h>

#include "apps/vms/setup/leader.h"
#include "apps/vms/setup/records.h"
#include "apps/vms/solver/walls.h"
#include "common/base/text.h"

namespace tercet::vms {
namespace {

// The thinnest element at the node that sets Lambda. Lower node numbers win ties.
std::string limiting_element(const TetPart& part, const Masses& masses, const Communicator& world) {
  const std::vector<double>& bounds = masses.bounds;
  std::array<double, 2> worst{-1, 0};
  for (std::size_t node = 0; node < bounds.size(); ++node)
    worst = std::max(worst, {bounds[node], -static_cast<double>(part.node_numbers[node])});
  const auto number = static_cast<Index>(-largest_over_ranks(worst, world)[1]);
  const auto limiter = static_cast<std::size_t>(std::ranges::find(part.node_numbers, number) -
                                                part.node_numbers.begin());

  std::array<double, 8> thinnest{
      -HUGE_VAL};  // minus its height and its nodes' numbers, and its centre
  part.for_each_element([&](std::size_t /*block*/, const std::array<std::size_t, 4>& nodes) {
    if (std::ranges::count(nodes, limiter) == 0) return;
    const std::array<Point, 4> x = part.positions_of(nodes);
    std::array<double, 8> element{};
    element[0] = -thickness_of(x);
    for (std::size_t a = 0; a < 4; ++a)
      element[1 + a] = -static_cast<double>(part.node_numbers[nodes[a]]);
    set_point(element, 5, 0.25 * (x[0] + x[1] + x[2] + x[3]));
    thinnest = std::max(thinnest, element);
  });
  thinnest = largest_over_ranks(thinnest, world);
  return fmt::format(
      "the element at {}, which is {:.3g} thick (nodes {:.0f}, {:.0f}, {:.0f}, {:.0f})",
      to_text(point_at(thinnest, 5)), -thinnest[0], std::abs(thinnest[1]), std::abs(thinnest[2]),
      std::abs(thinnest[3]), std::abs(thinnest[4]));
}

// Of all ranks: the nodes that would not allow this many times the step.
Index nodes_within(double factor, const Sample& sample, const Masses& masses,
                   const Communicator& world) {
  const double least_rate =
      cfl_rate(sample.config, sample.scales, masses.eigenvalue_bound) / factor;
  Index count = 0;
  for (std::size_t node = 0; const double bound : masses.bounds) {
    if (sample.domain->part.owned[node++] &&
        cfl_rate(sample.config, sample.scales, bound) > least_rate)
      ++count;
  }
  world.sum({&count, 1});
  return count;
}

}  // namespace

void announce_steps(const Sample& sample, const Timeline& timeline, const Masses& masses,
                    const RunContext& run) {
  const auto& [config, domain, scales] = sample;
  const Problem& problem = config.problem;
  const double period = problem.period;
  run.console.say(fmt::format(
      "sound speed {:.4g}, reference speed {:.4g}, ramp {:.4g}; {}{} of {}{}", scales.sound_speed,
      scales.speed, scales.ramp, problem.time.ends_when_settled() ? "at most " : "",
      count_of(timeline.last_step, "step"), timeline.dt,
      period > 0 ? fmt::format(", {:.0f} to a cycle", period / timeline.dt) : ""));
  const std::string element = limiting_element(domain->part, masses, run.world);
  run.console.say("the stable step is set by " + element);

  constexpr double cut = 5;
  const Index few = std::max<Index>(domain->part.mesh_node_count / 50, 8);
  if (const Index count = nodes_within(cut, sample, masses, run.world);
      count <= few && 4 * count < domain->part.mesh_node_count) {
    run.console.note(warning(
        "slivers",
        fmt::format("{}: slivers at {} of {} nodes cut the time step more than {}-fold, and the "
                    "worst is {}. Remove them, as Gmsh's "
                    "Mesh.OptimizeNetgen does, and the run is that much quicker",
                    config.mesh_origin, count, domain->part.mesh_node_count, cut, element)));
  }
  const double cfl = timeline.dt * cfl_rate(config, scales, masses.eigenvalue_bound);
  if (problem.time.dt && !config.has_shared_dt && cfl > 1 + 1e-12)
    run.console.note(
        warning("large-step",
                fmt::format("time.dt is a CFL number of {:.3g}, and may be unstable above {:.3g}",
                            cfl, timeline.dt / cfl)));
  if (const double end = timeline.time_at(timeline.last_step); end < scales.ramp - timeline.dt) {
    run.console.note(wrong_if(
        !problem.time.is_cut_at(timeline.last_step), "inside-ramp",
        fmt::format("the run ends at t = {:.3g}, inside its ramp of {:.3g}, so the flow has not "
                    "reached its given rate: give a later time.end",
                    end, scales.ramp)));
  }
}

// At 0.7 of the Stokes layer, the reaction is a tenth above Womersley's shear.
std::set<std::size_t> find_coarse_walls(const Sample& sample, const RunContext& run) {
  const Problem& problem = sample.config.problem;
  std::set<std::size_t> coarse;
  if (sample.scales.pulse.omega == 0 || problem.fluid.viscosity == 0) return coarse;
  const double stokes_layer = std::sqrt(2 * problem.fluid.viscosity / sample.scales.pulse.omega);
  for (std::size_t k = 0; k < problem.faces.size(); ++k) {
    if (problem.faces[k].type != FaceType::wall) continue;
    const double thickness =
        first_layer_thickness(sample.domain->boundary.surfaces()[k], run.world);
    if (thickness <= 0.7 * stokes_layer) continue;
    coarse.insert(k);
    run.console.note(
        warning("wall-shear", fmt::format("the elements on the wall {} are {:.2g} thick, and the "
                                          "Stokes layer only {:.2g}, so its "
                                          "shear, TAWSS, OSI and RRT are left out. The results "
                                          "_by_gradient and _by_reaction lie below "
                                          "and above the truth. A true shear needs a first layer "
                                          "under {:.2g}, and at best {:.2g}",
                                          quote(problem.faces[k].name), thickness, stokes_layer,
                                          0.7 * stokes_layer, 0.2 * stokes_layer)));
  }
  return coarse;
}

}  // namespace tercet::vms

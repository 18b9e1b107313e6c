#include "apps/vms/setup/float_limits.h"

#include <fmt/format.h>

namespace tercet::vms {
namespace {

// Of the thinnest element and of the thickest, over all ranks.
std::pair<double, double> thicknesses_of(const TetPart& part, const Communicator& world) {
  double least = HUGE_VAL, most = 0;
#pragma omp parallel for reduction(min : least) reduction(max : most) if (part.block_count() > 100)
  for (const TetTile& tile : part.tiles) {
    for (const TileElement& element : tile.elements) {
      const double own = thickness_of(part.positions_of(tile.nodes_of(element)));
      least = std::min(least, own);
      most = std::max(most, own);
    }
  }
  return {world.min(least), world.max(most)};
}

// A float rounds P by 6e-8 of itself, which stirs the flow against its inertia and viscosity. At
// this limit the velocity of a driven cavity is 4e-4 off.
void judge_pressures(const Config& config, const Scales& scales, std::span<const double> state,
                     double thickness, const Communicator& world, Console& console) {
  constexpr double limit = 1e3;
  const auto [least, most] = pressure_bounds(state, world);
  const double largest = std::max(-least, most);
  const double stress = scales.speed * (scales.speed + config.problem.fluid.viscosity / thickness);
  if (largest <= limit * stress) return;
  const double density = config.problem.fluid.density;
  console.note(
      wrong("pressure-range",
            fmt::format("the pressure varies by {:.3g}, over {} times the flow's own stress "
                        "of {:.3g}, which floats cannot resolve: use --precision double",
                        density * largest, limit, density * stress)));
}

}  // namespace

void check_floats(const Config& config, const Domain& domain, const Scales& scales,
                  const Communicator& world, Console& console) {
  if (config.precision == Precision::in_double) return;
  const auto [thinnest, thickest] = thicknesses_of(domain.part, world);
  const Bounds bounds = domain.part.bounds(world);
  const double extent = std::ranges::max(bounds.upper - bounds.lower);
  constexpr double least_share = 1e-4;
  if (thinnest < least_share * extent) {
    console.note(wrong(
        "thin-elements",
        fmt::format("{}: an element is {:.3g} thick, under {} of the mesh's {:.3g}, so floats "
                    "cannot place its nodes: use --precision double",
                    config.mesh_origin, thinnest, least_share, extent)));
  }
  // The formulas hold fourth powers of lengths, and squares of a speed times a length.
  constexpr double range = 1e7;
  const double slowest = scales.speed > 0 ? scales.speed : scales.sound_speed;
  if (std::min(thinnest, slowest) < 1 / range || std::max(thickest, scales.sound_speed) > range) {
    console.note(wrong(
        "float-range",
        fmt::format("the elements are {:.3g} to {:.3g} thick and the speeds are {:.3g} to {:.3g}, "
                    "but floats need both between {:.0e} and {:.0e}: use other units, or "
                    "--precision double",
                    thinnest, thickest, slowest, scales.sound_speed, 1 / range, range)));
  }
  judge_pressures(config, scales, domain.initial_state, thickest, world, console);
}

void check_float_pressures(const Config& config, const TetPart& part, const Scales& scales,
                           std::span<const double> state, const Communicator& world,
                           Console& console) {
  if (config.precision == Precision::in_single)
    judge_pressures(config, scales, state, thicknesses_of(part, world).second, world, console);
}

}  // namespace tercet::vms

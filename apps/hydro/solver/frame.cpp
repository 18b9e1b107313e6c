#include "apps/hydro/solver/frame.h"

#include <algorithm>
#include <cmath>

namespace tercet::hydro {
namespace {

double power_of_two_below(double value) { return value > 0 ? std::ldexp(1, std::ilogb(value)) : 1; }

}  // namespace

double Frame::unit_of(Field field) const {
  if (field == density) return density_unit;
  return field == xvel || field == yvel ? speed_unit : speed_unit * speed_unit;
}

Box Frame::turned(Box box) const { return is_turned ? Box{box.j0, box.j1, box.i0, box.i1} : box; }

Field Frame::turned(Field field) const {
  if (!is_turned) return field;
  return field == xvel ? yvel : field == yvel ? xvel : field;
}

Frame frame_for(const Problem& problem, Precision precision) {
  // Packs and warps lie along x, and each row has a fixed cost, so a mesh of short rows is turned.
  constexpr int short_row = 256;
  Frame frame{.precision = precision,
              .is_turned = problem.x_cells < short_row && problem.y_cells >= 4 * problem.x_cells};
  if (precision == Precision::in_double) return frame;

  double densest = 0, fastest = 0;
  for (const auto& [number, state] : problem.states) {
    densest = std::max(densest, state.density);
    fastest =
        std::max({fastest, std::sqrt(state.energy), std::abs(state.xvel), std::abs(state.yvel)});
  }
  frame.length_unit = power_of_two_below(std::min(problem.dx(), problem.dy()));
  frame.speed_unit = power_of_two_below(fastest);
  // The viscosity cubes the pressure's gradient, which must therefore lie between 2^-40 and 2^40.
  // It starts below 2^18, since weak waves need more room than focusing shocks.
  frame.density_unit = power_of_two_below(densest) * 0x1p-16;
  return frame;
}

}  // namespace tercet::hydro

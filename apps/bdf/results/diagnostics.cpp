#include "apps/bdf/results/diagnostics.h"

#include "apps/bdf/sem/algebra.h"
#include "common/reduce/checksum.h"

namespace tercet::bdf {
namespace {

// The means over the mesh of e = field - other - shift and of its square, and the largest |e|.
Moments means(Solver& solver, const Field& field, int component = 0, const Field& other = {},
              double shift = 0) {
  Operators& operators = solver.operators();
  const Geometry& geometry = operators.geometry();
  const Moments sums = moments_of(operators.space(), geometry.mass, field, component, other, shift);
  return {sums.sum / geometry.volume, sums.squares / geometry.volume, sums.largest};
}

Moments means_about_mean(Solver& solver, const Field& field, const Field& other = {}) {
  return means(solver, field, 0, other, means(solver, field, 0, other).sum);
}

double half_mean_square(Solver& solver, const Field& field, int first, int end) {
  double sum = 0;
  for (int c = first; c < end; ++c) sum += means(solver, field, c).squares;
  return sum / 2;
}

bool has_exact_scalar(const Flow& flow) { return flow.scalar && !flow.scalar->exact.empty(); }

}  // namespace

std::vector<std::string> average_names() {
  return {"kinetic_energy", "enstrophy", "w_energy", "scalar_energy", "pressure_rms"};
}

std::vector<std::string> error_names(const Flow& flow) {
  std::vector<std::string> names;
  if (!flow.velocity.exact.empty()) {
    names.insert(names.end(), {"velocity_error", "u_max_error", "v_max_error", "w_max_error"});
  }
  if (!flow.exact_pressure.empty()) {
    names.insert(names.end(), {"pressure_error", "pressure_max_error"});
  }
  if (has_exact_scalar(flow)) names.insert(names.end(), {"scalar_error", "scalar_max_error"});
  return names;
}

std::vector<double> averages(Solver& solver) {
  const State& state = solver.state();
  Field& vorticity = solver.spare_vector();
  solver.operators().averaged_curl(state.velocity.q, vorticity);
  return {half_mean_square(solver, state.velocity.q, 0, 3),
          half_mean_square(solver, vorticity, 0, 3),
          half_mean_square(solver, state.velocity.q, 2, 3),
          half_mean_square(solver, state.scalar.q, 0, state.scalar.components),
          std::sqrt(means_about_mean(solver, state.pressure).squares)};
}

std::vector<double> errors(const Flow& flow, Solver& solver) {
  const State& state = solver.state();
  std::vector<double> values;
  const auto evaluated = [&](const FieldFormula& formulas) -> const Field& {
    solver.operators().space().evaluate(formulas, state.clock.time, solver.spare_vector());
    return solver.spare_vector();
  };
  const auto add_errors = [&](std::initializer_list<Moments> components) {
    double squares = 0;
    for (const Moments& each : components) squares += each.squares;
    values.push_back(std::sqrt(squares));
    for (const Moments& each : components) values.push_back(each.largest);
  };
  if (!flow.velocity.exact.empty()) {
    const Field& exact = evaluated(flow.velocity.exact);
    const auto of = [&](int c) { return means(solver, state.velocity.q, c, exact); };
    add_errors({of(0), of(1), of(2)});
  }
  if (!flow.exact_pressure.empty()) {
    add_errors({means_about_mean(solver, state.pressure, evaluated(flow.exact_pressure))});
  }
  if (flow.scalar && has_exact_scalar(flow)) {
    add_errors({means(solver, state.scalar.q, 0, evaluated(flow.scalar->exact))});
  }
  return values;
}

std::string checksum(Solver& solver) {
  const Space& space = solver.operators().space();
  const State& state = solver.state();
  Checksum sum;
  int number = 0;
  const auto add = [&](const Field& field, int components) {
    for (int c = 0; c < components; ++c) add_to_checksum(space, field, c, number++, sum);
  };
  add(state.velocity.q, 3);
  add(state.pressure, 1);
  add(state.scalar.q, state.scalar.components);
  return sum.over_all_ranks(space.world());
}

}  // namespace tercet::bdf

#include "apps/bdf/solvers/mixed_cg.h"

#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/arnoldi.h"
#include "apps/bdf/solvers/float_range.h"
#include "common/device/launch.h"
#include "kernels/bdf/solvers/cg_scalars.h"
#include "modules/bdf_corrections.h"

namespace tercet::bdf {
namespace {

double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

// A step x += weight r/(h2 Bbar) needs no operator. It leaves at most `share` of the residual r,
// and is as near to a whole step as the tolerance allows, since that is exact for a smooth r.
struct LastStep {
  LastStep(double ratio, double tolerance_over_residual)
      : weight(std::min(1.0, (1 + std::min(tolerance_over_residual, 1.0)) / (1 + ratio))),
        share(std::max(1 - weight, weight * (1 + ratio) - 1)) {}

  double weight, share;
};

}  // namespace

// The start gives small elements, where the largest eigenvalues are, as much weight as large ones.
double stiffness_bound(ElementMatrices& matrices) {
  constexpr int steps = 12;
  constexpr double margin = 1.15;
  Space& space = matrices.space();
  const Geometry& geometry = matrices.geometry();
  const Nodes& nodes = space.nodes();
  std::vector<double> start = space.download(geometry.inverse_mass);
  nodes.for_each_point([&](ElementPoint at) {
    start[nodes.place(at)] = std::sqrt(start[nodes.place(at)]) * nodes.random_value(at, 0);
  });
  Field image = space.zeros();
  return margin * largest_ritz_value(space, geometry.mass, start, steps, [&](Field& field) {
           matrices.apply({.h1 = 1}, 1, field, image);
           multiply(space, geometry.inverse_mass, image, field);
         });
}

MixedCg::MixedCg(HelmholtzOperator& system, ConjugateGradients& own, ElementMatrices& singles,
                 double bound, std::span<const FaceMask> masks)
    : outer_(system),
      own_(own),
      space_(system.constraints().space),
      bound_(bound),
      constraints_(singles.space(), singles.geometry(), masks, Constraints::Norm::per_mass),
      system_(singles, constraints_),
      jacobi_(system_),
      iteration_(system_, jacobi_),
      residual_(singles.space().zeros(constraints_.components)),
      solution_(singles.space().zeros(constraints_.components)) {}

// The floats' operator is near 1, and their tolerance near 1e-6.
MixedCg::Units MixedCg::units_for(double tolerance) const {
  const double length = constraints_.geometry.unit, cube = length * length * length;
  const double norm = power_of_two_near(1e6 * tolerance);
  const double system = power_of_two_near(outer_.h.h1 * length + outer_.h.h2 * cube);
  return {
      .residual = norm * cube, .norm = norm, .system = system, .solution = norm * cube / system};
}

double MixedCg::stiffness_ratio() const {
  const double length = constraints_.geometry.unit;
  return bound_ / (length * length) * outer_.h.h1 / outer_.h.h2;
}

// At five times this ratio, floats have taken four times the iterations.
bool MixedCg::is_stiff() const { return outer_.h.h2 > 0 && stiffness_ratio() > 2e4; }

void MixedCg::guess(double tolerance, Corrections& corrections, Field& field) {
  if (!is_stiff()) corrections.guess(space_, units_for(tolerance).solution, field);
}

CgState MixedCg::iterate(const CgGoal& goal, Units units, const Field& residual, int parts) {
  const NarrowingOf<AnyReal> op{.factor = 1 / units.residual,
                                .weights = constraints_.weights,
                                .shared = jacobi_.scaling()->shared,
                                .residual = residual,
                                .singles = residual_,
                                .sums = space_.element_sums(parts)};
  const int components = constraints_.components;
  launch<narrow_residual>(space_.device(), space_.groups_of(components), space_.layout(),
                          components, constraints_.space.layout().stride, op);
  return iteration_.iterate_from(goal, space_.element_sums(parts), parts, solution_, residual_);
}

void MixedCg::add_found(const CgState& end, Units units, double gain, Field& solution,
                        Field& record, Field& change) {
  const CorrectionOf<AnyReal> op{.unit = units.solution,
                                 .alpha = end.alpha,
                                 .gain = gain,
                                 .solution = end.has_solution != 0 ? solution_ : none_,
                                 .direction = end.alpha != 0 ? iteration_.direction : none_,
                                 .residual = gain != 0 ? residual_ : none_,
                                 .weights = constraints_.weights,
                                 .inverse_mass = constraints_.geometry.inverse_mass,
                                 .record = record,
                                 .field = solution,
                                 .change = change};
  const int components = constraints_.components;
  launch<add_correction>(space_.device(), space_.groups_of(components), space_.layout(), components,
                         constraints_.space.layout().stride, op);
}

Convergence MixedCg::solve(double tolerance, int most_iterations, Field& solution, Field& residual,
                           Corrections* corrections) {
  constexpr double most_norm = 1e12;  // beyond it, the floats' squares could overflow
  constexpr double margin = 0.97;     // for the rounding within a trusted fall
  const Units units = units_for(tolerance);
  const double length = constraints_.geometry.unit, ratio = stiffness_ratio();
  system_.h = {outer_.h.h1 * length / units.system,
               outer_.h.h2 * (length * length * length) / units.system};
  const double aim = margin * tolerance / units.norm;
  const double least_share = std::max(1 - 2 / (2 + ratio), trusted_fall(0));  // of a LastStep
  CgGoal goal{.tolerance = aim / least_share,
              .volume = constraints_.geometry.volume,
              .most_norm = most_norm,
              .most_iterations = most_iterations,
              .is_jacobi = 1,
              .is_correction = 1};
  Field& record = corrections != nullptr ? corrections->newest() : none_;
  int iterations = 0;
  for (; !is_stiff(); goal.resumes = 1) {
    const bool has_passengers = corrections != nullptr && goal.resumes == 0;
    const CgState end = iterate(goal, units, residual, has_passengers ? CG_MOST_SUMS : 2);
    if (has_passengers) corrections->refit(end.passengers);
    iterations += end.iterations;
    goal.most_iterations -= end.iterations;
    const bool is_met = end.norm <= goal.tolerance;
    if (!(end.norm < most_norm) || (!is_met && end.iterations == 0)) break;
    if (is_met && (end.iterations == 0 || aim >= trusted_fall(end.iterations) * end.first_norm)) {
      const LastStep last(ratio, aim / end.norm);
      add_found(end, units, system_.h.h2 > 0 ? last.weight / system_.h.h2 : 0, solution, record,
                none_);
      const bool was_needed =
          end.norm > aim ||
          (corrections != nullptr && outer_.h.h2 * corrections->last_size() > tolerance);
      return {.iterations = iterations,
              .residual = units.norm * last.share * end.norm,
              .was_needed = was_needed};
    }
    add_found(end, units, 0, solution, record, own_.direction);
    outer_.apply(own_.direction, own_.image, {});
    add_scaled_field(space_, -1, own_.image, residual, constraints_.components);
  }
  if (corrections != nullptr) corrections->forget();
  Convergence end = solve_in_range(
      outer_.constraints(), own_.spare(), tolerance, solution, residual,
      [&](double scaled) { return own_.solve(scaled, goal.most_iterations, solution, residual); });
  end.iterations += iterations;
  return end;
}

}  // namespace tercet::bdf

// CG in floats, held to its true residual in double.
#include "apps/bdf/solvers/mixed_cg.h"

#include <gtest/gtest.h>

#include "apps/bdf/sem/algebra.h"
#include "tests/apps/bdf/discrete_box.h"

namespace tercet::bdf {
namespace {

// A graded and deformed cube with walls, for one component.
class Helmholtzian : public DiscreteBox {
 public:
  Helmholtzian(Device& device, int degree, double side)
      : DiscreteBox(device, degree,
                    HexBox{.elements = {3, 3, 2},
                           .upper = {side, side, side},
                           .sides = {"a", "a", "a", "a", "", ""},
                           .grading = {0, 1, 0},
                           .deformation = 0.04},
                    {}) {}

  // Diffusion adds up to `ratio` times the mass.
  void set_ratio(double ratio) {
    system.h = {ratio * std::pow(shared.singles().geometry().unit, 2) / shared.bound(), 1};
  }

  // H (exact - solution)
  Field residual_of(const Field& exact, const Field& solution) {
    Field error = space.zeros(), residual = space.zeros();
    copy_scaled(space, 1, exact, error);
    add_scaled_field(space, -1, solution, error);
    system.apply(error, residual, {});
    return residual;
  }

  double norm_of(const Field& residual) { return own.norm_of(constraints.weights, residual); }

  // size (a + b noise), and 0 on the walls.
  Field field_like(double size, double a, double b, std::uint64_t seed = 1) {
    return field_of(values_of([&](ElementPoint at) {
      return mask.covers(at, nodes.degree()) ? 0 : size * (a + b * nodes.random_value(at, seed));
    }));
  }

  FaceMask mask{mesh.topology, std::vector{true}};
  Constraints constraints{space, geometry, {&mask, 1}, Constraints::Norm::per_mass};
  HelmholtzOperator system{operators, constraints};
  Jacobi jacobi{system};
  ConjugateGradients own{system, jacobi};
  MixedCg solver{system, own, shared.singles(), shared.bound(), {&mask, 1}};
};

// `fall` is the tolerance over the first residual. Returns the iterations.
int expect_true_residual(Helmholtzian& problem, const Field& exact, double fall) {
  Field solution = problem.space.zeros(), residual = problem.residual_of(exact, solution);
  const double tolerance = fall * problem.norm_of(residual);
  const Convergence end = problem.solver.solve(tolerance, 2000, solution, residual);
  EXPECT_LE(end.residual, tolerance);
  EXPECT_LE(problem.norm_of(problem.residual_of(exact, solution)), tolerance);
  return end.iterations;
}

TEST(BdfMixedCg, MeetsItsToleranceAtAnyStiffnessAndInAnyUnits) {
  const std::unique_ptr<Device> device = testing::open_cpu();
  for (const auto& [side, size] : {std::pair{1.0, 1.0}, {1e-20, 1e-60}, {1e15, 1e50}}) {
    Helmholtzian problem(*device, 4, side);
    for (const double ratio : {0.0, 1e-9, 1e-3, 0.5, 30.0, 1.5e4, 1e7}) {
      problem.set_ratio(ratio);
      for (const double fall : {2.0, 0.3, 1e-3, 3e-6, 1e-7, 1e-12}) {
        SCOPED_TRACE(::testing::Message() << side << ' ' << ratio << ' ' << fall);
        expect_true_residual(problem, problem.field_like(size, 0, 1), fall);
        expect_true_residual(problem, problem.field_like(size, 1, 1e-3), fall);
      }
    }
  }
}

TEST(BdfMixedCg, TakesFewIterationsMoreThanDoubles) {
  const std::unique_ptr<Device> device = testing::open_cpu();
  Helmholtzian problem(*device, 5, 1);
  for (const double ratio : {0.5, 300.0, 1.5e4}) {
    problem.set_ratio(ratio);
    const Field exact = problem.field_like(1, 1, 1);
    Field solution = problem.space.zeros(), residual = problem.residual_of(exact, solution);
    const int in_double =
        problem.own.solve(1e-10 * problem.norm_of(residual), 2000, solution, residual).iterations;
    EXPECT_LE(expect_true_residual(problem, exact, 1e-10), 1.2 * in_double) << ratio;
  }
}

class HeavyBdfCorrections : public testing::DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyBdfCorrections);

// Corrections that are a damped wave follow a recurrence, which the fit must find.
TEST_P(HeavyBdfCorrections, AreGuessedFromThoseBefore) {
  Helmholtzian problem(device(), 3, 1);
  problem.set_ratio(1);
  Corrections corrections(problem.shared.singles().space(), 1);
  std::vector<int> iterations;
  for (int step = 0; step < 7; ++step) {
    Field exact = problem.field_like(std::pow(0.9, step) * std::cos(0.3 * step), 0, 1, 1);
    add_scaled_field(problem.space, std::pow(0.9, step) * std::sin(0.3 * step),
                     problem.field_like(1, 0, 1, 2), exact);
    Field solution = problem.space.zeros();
    constexpr double tolerance = 1e-5;
    problem.solver.guess(tolerance, corrections, solution);
    Field residual = problem.residual_of(exact, solution);
    iterations.push_back(
        problem.solver.solve(tolerance, 100, solution, residual, &corrections).iterations);
    EXPECT_LE(problem.norm_of(problem.residual_of(exact, solution)), tolerance);
  }
  EXPECT_LE(2 * iterations.back(), iterations.front());
}

}  // namespace
}  // namespace tercet::bdf

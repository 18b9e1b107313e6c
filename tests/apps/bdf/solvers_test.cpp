// The iterative solvers and their preconditioners, on systems whose solution is known.
#include <gmock/gmock.h>

#include <numeric>

#include "apps/bdf/solvers/conjugate_gradients.h"
#include "apps/bdf/solvers/gmres.h"
#include "apps/bdf/solvers/helmholtz.h"
#include "apps/bdf/solvers/multigrid/coarsening.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"
#include "tests/apps/bdf/discrete_box.h"

namespace tercet::bdf {
namespace {

// Poisson's equation with noise as its solution, which is 0 on any walls.
class NoisyPoisson : public DiscreteBox {
 public:
  using DiscreteBox::DiscreteBox;

  // The test fails unless the solver finds that solution, up to a constant where there is no wall.
  int iterations_of(LinearSolver& solver) {
    Field exact = field_of(noise(1)), residual = space.zeros(), solution = space.zeros();
    constraints.clear(exact);
    system.apply(exact, residual, {});
    const Convergence end = solver.solve(tolerance, 1000, solution, residual);
    EXPECT_LE(end.residual, tolerance);
    std::vector<double> found = space.download(solution);
    const std::vector<double> wanted = space.download(exact);
    const double shift = constraints.is_free ? found[0] - wanted[0] : 0;
    for (double& value : found) value -= shift;
    EXPECT_LT(largest_difference(found, wanted), 100 * tolerance);
    return end.iterations;
  }

  int multigrid_iterations(Smoothing smoothing = {}, CoarseLimits limits = {}) {
    Multigrid cycle(space, shared.singles(), mask, smoothing, limits);
    Gmres solver(system, cycle);
    return iterations_of(solver);
  }

  static constexpr double tolerance = 1e-9;
  FaceMask mask{mesh.topology, std::vector<bool>(source.face_names().size(), true)};
  Constraints constraints{space, geometry, {&mask, 1}, Constraints::Norm::per_node};
  HelmholtzOperator system{operators, constraints, {.h1 = 1}};
};

class BdfSolvers : public ::testing::Test {
 protected:
  std::unique_ptr<Device> device = testing::open_cpu();
  NoisyPoisson problem{*device, 4, {3, 3, 2}};
  Jacobi jacobi{problem.system};
};

TEST_F(BdfSolvers, ConjugateGradientsFollowAChangeOfOperator) {
  ConjugateGradients solver(problem.system, jacobi);
  EXPECT_GT(problem.iterations_of(solver), 10);
  problem.system.h = {.h2 = 1e4};  // diagonal, so Jacobi is its inverse
  EXPECT_EQ(problem.iterations_of(solver), 1);
}

TEST_F(BdfSolvers, GmresConvergesAcrossRestarts) {
  Gmres solver(problem.system, jacobi);
  EXPECT_GT(problem.iterations_of(solver), 2 * Gmres::restart);
}

TEST_F(BdfSolvers, StopAtTheirLimitOrWithNothingToDo) {
  ConjugateGradients gradients(problem.system, jacobi);
  Gmres gmres(problem.system, jacobi);
  for (LinearSolver* solver : std::initializer_list<LinearSolver*>{&gradients, &gmres}) {
    Field solution = problem.space.zeros(), residual = problem.space.zeros();
    EXPECT_EQ(solver->solve(1e-9, 17, solution, residual).iterations, 0);
    EXPECT_THAT(problem.space.download(solution), ::testing::Each(0));
    problem.space.upload(problem.noise(1), residual);
    problem.constraints.clear(residual);
    const Convergence end = solver->solve(1e-9, 17, solution, residual);
    EXPECT_EQ(end.iterations, 17);
    EXPECT_GT(end.residual, 1e-9);
  }
}

TEST_F(BdfSolvers, MoreSmoothingSavesIterations) {
  for (const Smoother smoother : {Smoother::schwarz, Smoother::jacobi}) {
    EXPECT_LT(problem.multigrid_iterations({smoother, 4}),
              problem.multigrid_iterations({smoother, 1}));
  }
}

// Three distinct eigenvalues exhaust the Krylov space after three steps.
TEST_F(BdfSolvers, ArnoldiFindsTheLargestEigenvalue) {
  const auto ritz_value = [&](const std::vector<double>& eigenvalues, int steps) {
    return largest_ritz_value(problem.space, problem.geometry.share, problem.noise(1), steps,
                              [&](Field& field) {
                                std::vector<double> values = problem.space.download(field);
                                for (std::size_t k = 0; k < values.size(); ++k)
                                  values[k] *= eigenvalues[k % eigenvalues.size()];
                                problem.space.upload(values, field);
                              });
  };
  EXPECT_NEAR(ritz_value({1, -7, 3}, 10), 7, 1e-5);  // it serves single precision
  std::vector<double> spread(100);
  std::iota(spread.begin(), spread.end(), 1);
  EXPECT_THAT(ritz_value(spread, 10), ::testing::AllOf(::testing::Gt(95), ::testing::Le(100)));
}

TEST_F(BdfSolvers, ACycleThatSmoothsOnlyUpwardsGainsFromItsDegree) {
  EXPECT_LT(problem.multigrid_iterations({.degree = 4, .cycle = Cycle::up}),
            problem.multigrid_iterations({.degree = 1, .cycle = Cycle::up}));
}

// 3 x 3 columns of 8 elements, which are 80 times as wide as they are thick along one direction.
HexBox flat_box(std::size_t thin, const std::string& sides) {
  HexBox box{.elements = {3, 3, 3},
             .upper = {3, 3, 3},
             .sides = {sides, sides, sides, sides, sides, sides}};
  box.elements[thin] = 8;
  box.upper[thin] = 0.1;
  box.grading[thin] = 0.3;
  return box;
}

class HeavyBdfStacks : public testing::DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyBdfStacks);

// Only the walls along the stacks are held, as in a duct with open ends.
TEST_P(HeavyBdfStacks, CureFlatElementsInEachDirection) {
  for (std::size_t thin = 0; thin < 3; ++thin) {
    NoisyPoisson problem(device(), 3, flat_box(thin, "walls"),
                         {thin == 2 ? Kernels::plain : Kernels::tuned});
    const FaceMask sides(problem.mesh.topology, [&](int /*element*/, std::size_t face) {
      return face / 2 == thin ? FaceMask::none : 0;
    });
    const Constraints constraints(problem.space, problem.geometry, {&sides, 1},
                                  Constraints::Norm::per_node);
    HelmholtzOperator system(problem.operators, constraints, {.h1 = 1});
    const auto solve = [&](Smoother smoother) {
      Multigrid cycle(problem.space, problem.shared.singles(), sides, {smoother});
      Field residual = problem.field_of(problem.noise(1)), solution = problem.space.zeros();
      constraints.clear(residual);
      return Gmres(system, cycle).solve(1e-6, 9, solution, residual).residual;
    };
    EXPECT_LE(solve(Smoother::schwarz), 1e-6) << thin;
    if (thin == 0) {
      EXPECT_GT(solve(Smoother::element_schwarz), 1e-2);
    }
  }
}

// The limits are regression values. Held ends take four times the iterations.
TEST_F(BdfSolvers, CutAStackThatClosesOnItself) {
  for (const auto& [layers, most] : {std::pair{1, 20}, {4, 35}}) {
    HexBox box{.elements = {3, layers, 3},
               .upper = {1, 0.01, 1},
               .sides = {"walls", "walls", "", "", "walls", "walls"}};
    EXPECT_LT(NoisyPoisson(*device, 5, box, {}).multigrid_iterations(), most) << layers;
  }
}

class BdfMultigrid : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(, BdfMultigrid, ::testing::Range(1, highest_degree + 1),
                         ::testing::PrintToStringParamName());

TEST_P(BdfMultigrid, ConvergesAsQuicklyAtEveryDegree) {
  const std::unique_ptr<Device> device = testing::open_cpu();
  for (const char* sides : {"walls", ""}) {
    const int iterations =
        NoisyPoisson(*device, GetParam(), {3, 3, 2}, sides).multigrid_iterations();
    EXPECT_LE(iterations, 9) << sides;
  }
}

class HeavyBdfAlgebraicLevels : public testing::DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyBdfAlgebraicLevels);

TEST_P(HeavyBdfAlgebraicLevels, CostFewIterationsMoreThanADirectSolve) {
  if (!hypre_is_built_in()) GTEST_SKIP() << "this build has no hypre";
  constexpr CoarseLimits small{.factors = 50, .dense_inverse = 50, .coarsest = 20};
  for (const char* sides : {"walls", ""}) {
    NoisyPoisson problem(device(), 3, {9, 8, 7}, sides);
    device().restart_timers(false);
    const int direct = problem.multigrid_iterations();
    EXPECT_FALSE(device().timers().contains("sparse_product"));
    const int algebraic = problem.multigrid_iterations({}, small);
    EXPECT_TRUE(device().timers().contains("sparse_product"));
    EXPECT_LE(algebraic, direct + 3) << sides;
  }
}

// At degree 1 the coarse level is the whole cycle, so only an inexact one needs to iterate.
TEST_F(BdfSolvers, SmallLimitsReplaceTheDirectSolve) {
  if (!hypre_is_built_in()) GTEST_SKIP() << "this build has no hypre";
  NoisyPoisson vertices(*device, 1, {10, 9, 8});
  const int direct = vertices.multigrid_iterations();
  const int algebraic = vertices.multigrid_iterations({}, {.factors = 50, .coarsest = 20});
  EXPECT_GT(algebraic, direct);
  EXPECT_LE(algebraic, 9);
}

}  // namespace
}  // namespace tercet::bdf

// The plain kernels as the tuned ones' oracle: operator by operator, and over whole steps.
#include <gtest/gtest.h>

#include "apps/bdf/flow/filter.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"
#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/commands.h"
#include "tests/apps/bdf/discrete_box.h"

namespace tercet::bdf {
namespace {

// What each operator makes of noise on a deformed box, by name.
struct OperatorResults : DiscreteBox {
  // The low degrees have 18 elements, which are more than one group on any CPU. Those of a box that
  // is not deformed are flat, in stacks.
  OperatorResults(Device& device, int degree, Method method, double deformation = 0.04)
      : DiscreteBox(device, degree,
                    HexBox{.elements = {degree > 3 ? 1 : 3, degree > 3 ? 1 : 3, 2},
                           .upper = deformation == 0 ? Point{1, 1.3, 0.1} : Point{1, 1, 1},
                           .sides = {"walls", "walls", "walls", "walls", "walls", "walls"},
                           .grading = {0, 0.5, 0},
                           .deformation = deformation},
                    method) {}

  Field noisy(int components) {
    Field field = space.zeros(components);
    for (int c = 0; c < components; ++c) space.upload(noise(++seed), field, c);
    return field;
  }

  void keep(const std::string& name, const Field& field) {
    for (int c = 0; c < field.size() / space.layout().stride; ++c)
      std::ranges::copy(space.download(field, c), std::back_inserter(found[name]));
  }

  void apply_each_operator() {
    const Field u = noisy(3), p = noisy(1);
    Field vector = noisy(3), scalar = noisy(1);
    for (const std::string how : {"dealiased", "nodal"}) {
      found[how + " CFL number"] = {operators.convect(how == "dealiased", u, p, vector, scalar)};
      keep(how + " convection", vector);
      keep(how + " convection of the scalar", scalar);
    }
    operators.averaged_curl(0.3, u, 0.02, noisy(3), vector);
    keep("curl", vector);
    operators.pressure_source(1.7, u, p, scalar);
    keep("pressure source", scalar);
    found["energy"] = space.reducer().sums(operators.apply({0.7, 30}, 3, u, vector));
    keep("Helmholtz", vector);
    operators.apply({.h1 = 1}, 1, p, scalar);
    keep("stiffness", scalar);
    operators.subtract_helmholtz({0.2, 5}, 3, u, vector);
    keep("residual", vector);
    operators.subtract_gradient(p, vector);
    keep("gradient", vector);
    if (nodes.degree() == 1) return;
    Filter(operators, {FilterType::relaxation, 1, 7}).relax(scalar, 1, vector);
    keep("relaxation", vector);
    Filter(operators, {FilterType::each_step, 1, 0.3}).apply(vector, 3);
    keep("filter", vector);
  }

  void apply_multigrid() {
    const FaceMask mask(mesh.topology, {true});
    Field residual = noisy(1), result = space.zeros();
    Constraints(space, geometry, {&mask, 1}, Constraints::Norm::per_node).clear(residual);
    Multigrid(space, shared.singles(), mask, {}).apply(residual, result, {});
    keep("V-cycle", result);
  }

  std::uint64_t seed = 0;
  std::map<std::string, std::vector<double>> found;
};

using Apply = void (OperatorResults::*)();

// `share` is of each result's largest value.
void expect_alike(OperatorResults&& oracle, OperatorResults&& other, Apply apply, double share) {
  (oracle.*apply)();
  (other.*apply)();
  for (const auto& [name, values] : oracle.found) {
    const double size = largest_difference(values, std::vector<double>(values.size()));
    EXPECT_LT(largest_difference(values, other.found.at(name)), share * size)
        << name << " at degree " << oracle.nodes.degree();
  }
}

void expect_plain_as_tuned(Device& device, int degree, Apply apply, double share) {
  expect_alike({device, degree, {Kernels::plain}}, {device, degree, {}}, apply, share);
}

// The oracle keeps its geometry at every point.
void expect_affine_as_general(Device& device, int degree, Kernels kernels, Apply apply,
                              double share) {
  OperatorResults affine(device, degree, {kernels}, 0);
  ASSERT_EQ(affine.space.layout().is_affine, 1);
  expect_alike({device, degree, {.kernels = Kernels::plain, .stores_geometry = true}, 0},
               std::move(affine), apply, share);
}

// Floats round by 6e-8, and an operator's terms are up to 100 times its result.
void expect_single_as_double(Device& device, int degree) {
  expect_alike({device, degree, {}}, {device, degree, {.precision = Precision::in_single}},
               &OperatorResults::apply_each_operator, 1e-5);
}

TEST(BdfPlainKernels, AreTheTunedOnesOracleAtEveryDegree) {
  const std::unique_ptr<Device> device = testing::open_cpu();
  constexpr Apply apply = &OperatorResults::apply_each_operator;
  for (int degree = 1; degree <= highest_degree; ++degree) {
    expect_plain_as_tuned(*device, degree, apply, 1e-12);
    expect_affine_as_general(*device, degree, degree == 4 ? Kernels::plain : Kernels::tuned, apply,
                             1e-12);
    expect_single_as_double(*device, degree);
  }
}

TEST(BdfPlainKernels, MayTakeOverAtARestart) {
  const testing::Workspace here;
  const std::string command = testing::bdf("tgv_walls") + "--set mesh.degree=3 ";
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  ASSERT_EQ(here.run(command + "--set time.steps=1 --checkpoint-every 0").status, 0);
  here.expect_no_warning(command +
                         "--set time.steps=2 --set kernels=plain --restart checkpoint.h5 --json "
                         "report.json --profile");
  EXPECT_EQ(testing::FlatJson(here.read("report.json")).number("/kernels/plain_convect/calls"), 1);
}

class HeavyBdfPlainKernels : public testing::DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyBdfPlainKernels);

TEST_P(HeavyBdfPlainKernels, AgreeWithTheTunedInEachOperator) {
  expect_plain_as_tuned(device(), 3, &OperatorResults::apply_each_operator, 1e-12);
  expect_affine_as_general(device(), 3, Kernels::tuned, &OperatorResults::apply_each_operator,
                           1e-12);
  expect_single_as_double(device(), 3);
}

// The cycle is in single precision, whose epsilon is 1.2e-7.
TEST_P(HeavyBdfPlainKernels, AgreeWithTheTunedInMultigrid) {
  expect_plain_as_tuned(device(), 3, &OperatorResults::apply_multigrid, 1e-5);
  expect_affine_as_general(device(), 3, Kernels::tuned, &OperatorResults::apply_multigrid, 1e-5);
}

TEST_P(HeavyBdfPlainKernels, AgreeWithTheTunedOverWholeSteps) {
  const std::string command = testing::bdf("tgv_walls") +
                              "--set mesh.degree=3 --set mesh.elements=[3,2,2] --set time.steps=3 ";
  const testing::FlatJson plain = GetParam().report_of(command + "--set kernels=plain --profile"),
                          tuned = GetParam().report_of(command);
  EXPECT_EQ(plain.number("/kernels/plain_convect/calls"), 3);
  for (const char* name : {"kinetic_energy", "enstrophy", "scalar_energy", "pressure_rms"})
    EXPECT_NEAR(plain.result(name) / tuned.result(name), 1, 1e-12) << name;
}

// The tests' build leaves degree 4 out of its CUDA and HIP kernels, and multigrid has two levels.
TEST_P(HeavyBdfPlainKernels, ServeADegreeThatTheBuildMayHaveLeftOut) {
  const std::string command = testing::bdf("tgv_walls") +
                              "--set mesh.degree=4 --set mesh.elements=[2,2,2] --set time.steps=1 "
                              "--set solver.preconditioner=multigrid ";
  testing::expect_close(GetParam().report_of(command + "--set kernels=plain"),
                        reference_of(command));
}

}  // namespace
}  // namespace tercet::bdf

// Ensembles, in every app.
#include <fmt/format.h>

#include "common/deck/sampling.h"
#include "common/run/statistics.h"
#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

std::string of_sample(const FlatJson& report, int sample, const std::string& key) {
  return report.at(fmt::format("/samples/{}/{}", sample, key));
}

// Each sample must have the bits of a run by itself with the ensemble's time step.
void expect_like_solo_runs(const FlatJson& report, const std::string& command,
                           const std::vector<int>& samples, bool shares_dt) {
  for (const int sample : samples) {
    std::string options = shares_dt ? " --set time.dt=" + of_sample(report, sample, "dt") : "";
    const std::string prefix = fmt::format("/samples/{}/values/", sample);
    for (const auto& [key, value] : report) {
      if (key.starts_with(prefix))
        options += fmt::format(" --set {}={}", key.substr(prefix.size()), value);
    }
    for (const auto& [key, value] : Workspace().report_of(command + options)) {
      if (key == "/checksum" || key.starts_with("/results/")) {
        EXPECT_EQ(of_sample(report, sample, key.substr(1)), value) << sample << key;
      }
    }
  }
}

std::vector<double> drawn(const std::string& values, Index count, Index seed) {
  std::vector<double> numbers;
  for (const auto& sample : draw_samples({{{"key", values}}, count, seed}))
    numbers.push_back(std::stod(sample.front().value));
  return numbers;
}

TEST(Sampling, DrawsRangesAndSeededDistributions) {
  EXPECT_THAT(drawn("range(0.1, 0.4, 4)", 4, 0), ::testing::ElementsAre(0.1, 0.2, 0.3, 0.4));
  const std::array<double, 9> normal = statistics_of(drawn("normal(3, 2)", 10'000, 1));
  EXPECT_NEAR(normal[0], 3, 0.06);  // three standard errors
  EXPECT_NEAR(normal[1], 2, 0.045);
  EXPECT_NEAR(normal[7], 3 + 2 * 1.645, 0.13);
  const std::array<double, 9> uniform = statistics_of(drawn("uniform(1, 5)", 10'000, 1));
  EXPECT_NEAR(uniform[1], 4 / std::sqrt(12), 0.02);
  EXPECT_TRUE(uniform[2] > 1 && uniform[8] < 5);
  EXPECT_EQ(drawn("uniform(0,1)", 3, 7)[2], drawn("uniform(0,1)", 9, 7)[2]);
  EXPECT_NE(drawn("uniform(0,1)", 3, 7), drawn("uniform(0,1)", 3, 8));
}

TEST(Sampling, GivesTheStatisticsOfAKnownList) {
  EXPECT_THAT(statistics_of({5, 1, 4, 2, 3}),
              ::testing::Pointwise(::testing::DoubleNear(1e-15),
                                   {3.0, std::sqrt(2.5), 1.0, 1.2, 2.0, 3.0, 4.0, 4.8, 5.0}));
}

class Ensembles : public AppFileTest {
 protected:
  [[nodiscard]] std::string varied(const std::string& values) const {
    return app.to_step(6) + "--vary '" + app.varied + "=" + values + "' ";
  }
};
TERCET_ON_EVERY_APP(Ensembles);

class HeavyEnsembles : public Ensembles {};
TERCET_ON_EVERY_APP(HeavyEnsembles);

TEST_P(Ensembles, GiveEachSampleTheBitsOfItsOwnRun) {
  const FlatJson report = here.report_of(varied("0.5,0.7,0.9,0.6"));
  expect_like_solo_runs(report, app.to_step(6), {0, 3}, app.app == "vms");
  const std::vector<double> energies = here.table("ensemble.csv").at("kinetic_energy");
  EXPECT_EQ(energies.at(2), std::stod(of_sample(report, 2, "results/kinetic_energy")));
  EXPECT_EQ(statistics_of(energies)[1], report.number("/statistics/std/kinetic_energy"));
  EXPECT_EQ(statistics_of(energies)[0], report.number("/results/kinetic_energy"));
}

TEST_P(HeavyEnsembles, GiveTheSameBitsOnThreeRanks) {
  if (mpirun(3).empty()) GTEST_SKIP() << "built without MPI";
  const std::string command = varied("range(0.5,0.9,5)");
  expect_same_answer(here.report_of(mpirun(3) + command + "--output-dir a"),
                     here.report_of(command + "--output-dir b"));
  EXPECT_EQ(here.read("a/ensemble.xdmf"), here.read("b/ensemble.xdmf"));
}

// A folder in place of a sample's log stops the run there.
TEST_P(HeavyEnsembles, ResumeWithoutRedoingFinishedBatches) {
  const std::string command = varied("range(0.5,0.9,13)") + "--checkpoint-every 1 ";
  const FlatJson expected = here.report_of(command + "--output-dir whole");
  ASSERT_EQ(here.run("mkdir -p samples/00008/" + app.log()).status, 0);
  here.expect_failure(command, 3, "cannot write");
  ASSERT_EQ(here.run("rm -r samples").status, 0);
  const FlatJson report = here.report_of(command + "--restart checkpoint.h5");
  expect_same_answer(report, expected);
  EXPECT_EQ(report.number("/steps_taken"), 5 * 6);
  EXPECT_EQ(
      here.run("cmp ensemble.csv whole/ensemble.csv && cmp ensemble/step* whole/ensemble/step*")
          .status,
      0);
  expect_same_answer(here.report_of(command + "--restart checkpoint.h5"), expected);
  here.expect_failure(varied("1,2") + "--restart checkpoint.h5", 2, "other samples");
}

TEST_P(Ensembles, ThatHadFinishedWriteTheirFieldsAgainInAnotherFolder) {
  const std::string command = varied("0.5,0.7") + "--checkpoint-every 0 --output-dir ";
  const FlatJson expected = here.report_of(command + "first");
  expect_same_answer(here.report_of(command + "second --restart first/checkpoint.h5"), expected);
  EXPECT_EQ(here.run("cmp first/ensemble/step* second/ensemble/step*").status, 0);
}

TEST_P(Ensembles, RefuseWhatCannotBeSampled) {
  here.expect_failure(varied("0.5,-1"), 2, "sample 1 (" + app.varied + "=-1)");
  here.expect_failure(varied("uniform(1,2)"), 2, "--samples");
  here.expect_failure(varied("range(1,2)"), 2, "COUNT");
  here.expect_failure(varied("1,2") + "--samples 3", 2, "paired item by item");
  here.expect_failure(app.to_step(1) + "--vary " + app.other_mesh.substr(6), 2,
                      "must share their mesh");
}

TEST(HydroEnsemble, IsReadFromADeckAndLeavesOutASampleThatFails) {
  const Workspace here;
  here.write("clover.in",
             "state 1 density=1 energy=1\nstate 2 density=1 energy=2 geometry=circle xmin=0 ymin=0 "
             "radius=40\n"
             "end_step=3\nvary state.2.density = 2, 1e308, 3\nvary state.1.density=Uniform( 1, 2 "
             ")\nseed=4\n");
  here.expect_failure(hydro() + "--json r.json", 1, "[lost-sample]");
  EXPECT_FALSE(FlatJson(here.read("r.json")).contains("/results/mass"));
  EXPECT_FALSE(here.exists("ensemble.xdmf"));
  const FlatJson report = here.report_of(hydro() + "--allow lost-sample,drift");
  EXPECT_THAT(of_sample(report, 1, "failure"), ::testing::HasSubstr("NaN or overflow"));
  EXPECT_DOUBLE_EQ(2 * report.number("/results/mass"),
                   std::stod(of_sample(report, 0, "results/mass")) +
                       std::stod(of_sample(report, 2, "results/mass")));
}

// Eleven samples make a full batch and three single runs. Thirteen make a batch with idle lanes.
const std::string embedded =
    "--set time.steps=8 --set define.f=0 --set "
    "'fluid.force=[\"f*t\",0,\"f\"]' ";
const std::string uncertain =
    "--vary 'fluid.kinematic_viscosity=uniform(0.05,0.2)' --vary 'fluid.sound_speed=normal(10,1)' "
    "--vary 'define.f=uniform(0,1)' --vary 'boundary.inlet.flow_rate=uniform(0.5,1)' ";

class HeavyVmsBatches : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyVmsBatches);

TEST_P(HeavyVmsBatches, GiveEachSampleTheBitsOfItsOwnRun) {
  const std::string command = vms("pipe") + embedded;
  const FlatJson report = GetParam().report_of(command + uncertain + "--samples 13 ");
  expect_like_solo_runs(report, command, {0, 7, 12}, true);
  expect_same_answer(report, Workspace().report_of(command + uncertain + "--samples 13 --in-turn"));
}

TEST(VmsBatch, GoesOnWithoutASampleThatDiverges) {
  const std::string command = vms("duct") + cube(4) + "--set time.dt=2e-3 ";
  const FlatJson report = Workspace().report_of(
      command + "--vary fluid.kinematic_viscosity=0.01,1e3,0.02,0.03 --allow lost-sample");
  EXPECT_THAT(of_sample(report, 1, "failure"), ::testing::HasSubstr("diverged"));
  expect_like_solo_runs(report, command, {0, 2, 3}, true);
}

TEST(VmsBatch, GoesOnWithoutASampleWhoseFormulaFails) {
  const std::string command =
      vms("duct") + cube(4) +
      "--set time.steps=9 --set define.a=1 --set 'fluid.force=[0,0,\"sqrt(a-t)\"]' ";
  const FlatJson report =
      Workspace().report_of(command + "--vary define.a=1,2,0.005,3 --allow lost-sample");
  EXPECT_THAT(of_sample(report, 2, "failure"), ::testing::HasSubstr("is not finite"));
  expect_like_solo_runs(report, command, {0, 3}, true);
}

TEST(BdfEnsemble, LosesOnlyTheSampleThatFailsAtItsStart) {
  const FlatJson report = Workspace().report_of(
      bdf("tgv_walls") +
      "--set mesh.degree=2 --set time.steps=2 --set define.a=1 --set "
      "'initial.velocity=[\"a*sin(y)\",0,0]' --vary define.a=1,1e300,2 --allow lost-sample");
  EXPECT_TRUE(report.contains("/samples/1/failure"));
  EXPECT_EQ(of_sample(report, 2, "steps"), "2");
}

TEST(VmsBatch, YieldsADecksEnsembleToTheCommandLine) {
  const Workspace here;
  const std::string command = vms("pipe_ensemble") + "--set time.steps=2 ";
  expect_same_answer(here.report_of(command + "--set fluid.kinematic_viscosity=0.1"),
                     here.report_of(vms("pipe") + "--set time.steps=2"));
  EXPECT_EQ(
      here.report_of(command + "--vary fluid.kinematic_viscosity=0.1,0.2").number("/steps_taken"),
      4);
  here.expect_failure(command + "--vary fluid.density=1,2 --vary fluid.density=3,4", 2,
                      "varied twice");
}

// The drop is 64 nu, and this mesh gives up to 5% more.
TEST(HeavyVmsBatch, FollowsPoiseuillesLawInMeanAndSpread) {
  const Workspace here;
  EXPECT_EQ(here.report_of("OMP_NUM_THREADS=2 " + vms("pipe_ensemble")).at("/verdict"), "passed");
  auto samples = here.table("ensemble.csv");
  std::vector<double> drops = samples["faces.inlet.pressure"];
  for (std::size_t k = 0; k < drops.size(); ++k) drops[k] -= samples["faces.outlet.pressure"][k];
  for (const std::size_t statistic : {0U, 1U}) {
    const double ratio = statistics_of(drops)[statistic] /
                         (64 * statistics_of(samples["fluid.kinematic_viscosity"])[statistic]);
    std::cout << statistic_names[statistic] << " over Poiseuille's: " << ratio << "\n";
    EXPECT_NEAR(ratio, 1, 0.05);
  }
}

TEST(HeavyOclgrind, FindsNothingInTheBatchAndRoofKernels) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string command = vms("duct") +
                              "--set mesh.cells=[4,3,3] --set time.steps=1 --set "
                              "'fluid.force=[1,0,0]' --vary fluid.kinematic_viscosity=1,2,3,4";
  expect_same_answer(here.report_under_oclgrind(command), here.report_of(command));
  EXPECT_EQ(
      here.report_under_oclgrind(program("tercet-roof") + "--set points=64 --set repetitions=2", 1)
          .at("/verdict"),
      "passed");
}

class Roof : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(Roof);

TEST_P(Roof, VerifiesItsKernels) {
  const FlatJson report =
      GetParam().report_of(program("tercet-roof") + "--set points=10000 --set repetitions=3 ");
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_GT(report.number("/rates/peak_gflop_per_second"), 0);
  EXPECT_GT(report.number("/rates/single_peak_gflop_per_second"), 0);
}

}  // namespace
}  // namespace tercet::testing

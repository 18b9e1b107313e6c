// What serves the acceptance of a cluster: pinning, and sizing from a login node.
#include <fmt/format.h>
#include <omp.h>

#include <regex>

#include "tests/apps/all/runs.h"

namespace tercet::testing {
namespace {

TEST(Pinning, GivesRanksCoresOfTheirOwn) {
  if (mpirun(2).empty() || omp_get_num_procs() < 2) GTEST_SKIP() << "needs MPI and two cores";
  const Workspace here;
  for (const std::string variables : {"", "OMP_PROC_BIND=true "}) {
    const FlatJson report = here.report_of(variables + mpirun(2) + hydro("sod_x"));
    EXPECT_NE(report.at("/per_rank/0/cores"), report.at("/per_rank/1/cores"));
    EXPECT_GT(report.number("/per_rank/1/compute_seconds"), 0);
    EXPECT_GT(report.number("/per_rank/1/wait_seconds"), 0);
  }
  const FlatJson unpinned = here.report_of(mpirun(2) + hydro("sod_x") + "--pin false");
  EXPECT_EQ(unpinned.at("/per_rank/0/cores"), unpinned.at("/per_rank/1/cores"));
  here.expect_warning(mpirun(2) + "taskset -c 0 " + hydro("sod_x"), "ranks 0-1 share core 0");
}

// Eight fields of doubles are 64 bytes a cell.
TEST(Sizing, NeedsNeitherTheDevicesNorTheirMemory) {
  const Workspace here;
  const std::string command =
      hydro("sod_x") + "--set x_cells=1048576 --set y_cells=1048576 --check --for-ranks 4096 ";
  const std::string said = here.run(command).out;
  std::smatch host;
  ASSERT_TRUE(std::regex_search(said, host, std::regex("([0-9.]+) GiB on its host"))) << said;
  EXPECT_NEAR(std::stod(host[1]), 21, 1);
  here.expect_failure(hydro("sod_x") + "--for-ranks 8", 2, "requires --check");
  here.expect_no_warning(command + "--host-memory 25");
  here.expect_failure(command + "--host-memory 10", 2, "on the host for each rank");
}

// Every rank gathers 74 doubles for each element, and (2^31 - 1)/74 is 29,020,049.
TEST(Sizing, RefusesAMultigridWhoseGatherMpiCannotCount) {
  const Workspace here;
  const std::string command = bdf("kershaw") + "--check --for-ranks 600 --set mesh.elements=";
  EXPECT_EQ(here.run(command + "[300,300,322]").status, 0);
  here.expect_failure(command + "[300,300,324]", 2, "more than the 29020049 elements");
}

TEST(HydroNoise, IsMirroredSoThatTotalsGrowLinearly) {
  const Workspace here;
  const auto run = [&](const std::string& launcher, int across, int up) {
    here.write("noise.in",
               fmt::format("*clover\nstate 1 density=1 "
                           "energy=2.5\nnoise=0.2\nnoise_cells=32\nend_step=10\nmax_timestep=0.1\n"
                           "x_cells={0}\nxmax={0}\ny_cells={1}\nymax={1}\n*endclover\n",
                           64 * across, 64 * up));
    return here.report_of(launcher + hydro() + "noise.in");
  };
  const auto energy = [&](int across) { return run("", across, 2).result("kinetic_energy"); };
  EXPECT_GT(energy(1), 0.01);
  EXPECT_NEAR((energy(1) + energy(3)) / energy(2), 2, 1e-10);
  expect_same_answer(run(mpirun(3), 3, 2), run("", 3, 2));
}

}  // namespace
}  // namespace tercet::testing

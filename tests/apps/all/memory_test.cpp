// That --check is true to the run.
#include <fmt/format.h>

#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

class HeavyMemory : public AppFileTest {
 protected:
  // About 200 MiB, beside which the program's own code is small.
  [[nodiscard]] std::string large_run() const {
    if (app.app == "hydro") return app.to_step(1) + "--set x_cells=1800 --set y_cells=1800 ";
    if (app.app == "bdf")
      return app.to_step(1) +
             "--set mesh.elements=[9,9,9] --set mesh.degree=7 --set mesh.deformation=0 --set "
             "solver.pressure_tolerance=1e-2 ";
    return vms("duct") + cube(48) + app.limit(1);
  }

  [[nodiscard]] double mebibytes_foreseen(const std::string& command) const {
    const std::string text = here.run(command + " --check").out;
    const std::size_t unit = text.find("iB of memory") - 1;
    return std::stod(text.substr(text.rfind(" in ", unit) + 4)) * (text.at(unit) == 'G' ? 1024 : 1);
  }
};
TERCET_ON_EVERY_APP(HeavyMemory);

TEST_P(HeavyMemory, IsForeseenWithinAFifth) {
  for (const std::string& options :
       {std::string("--fields-every 0 --checkpoint-every 0"),
        std::string("--restart checkpoint.h5"), "--vary " + app.varied + "=0.5,0.7"}) {
    const double foreseen = mebibytes_foreseen(large_run() + options);
    const Outcome outcome = here.run(large_run() + options, Spawn::to_measure_memory);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_NEAR(foreseen * (1 << 20) / outcome.peak_bytes, 1, 0.2) << options;
  }
}

TEST(HeavyMemoryOfMultigrid, IsForeseenAtTheLowestDegree) {
  const Workspace here;
  const std::string command = bdf("tgv") +
                              "--set mesh.elements=[22,22,22] --set mesh.degree=1 --set "
                              "solver.preconditioner=multigrid --set time.steps=1 ";
  const std::string said = here.run(command + "--check").out;
  const double foreseen = std::stod(said.substr(said.find(", in ") + 5)) * (1 << 20);
  EXPECT_NEAR(foreseen / here.run(command, Spawn::to_measure_memory).peak_bytes, 1, 0.2);
}

// The mesh needs 2.2 GiB, and each process may have 2.
TEST(HeavyMemoryLimit, HoldsForEachProcess) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  const Workspace here;
  const std::string limit = "ulimit -v 2097152; ";
  const std::string check =
      hydro("through_walls") + "--set x_cells=6000 --set y_cells=6000 --check";
  here.expect_failure(limit + check, 2, "by its ulimit -v");
  here.expect_no_warning(limit + mpirun(2) + check);
}

TEST(HeavyCheck, RefusesADegreeThatTheDeviceWould) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string command = "oclgrind --local-mem-size 8192 " + bdf("tgv") +
                              "--backend opencl --set mesh.elements=[1,1,1] --set mesh.degree=11 ";
  for (const char* options : {"", "--check"})
    here.expect_failure(command + options, 2, "local memory");
}

}  // namespace
}  // namespace tercet::testing

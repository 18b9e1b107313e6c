// One small run of each app, for tests of what they share.
#pragma once

#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/commands.h"
#include "tests/apps/hydro/commands.h"
#include "tests/apps/vms/commands.h"

namespace tercet::testing {

struct AppRun {
  std::string app;
  std::string command;
  std::string step_key;
  std::string other_mesh;  // options that change the mesh, but not its size
  std::string varied;      // a key that may be 0.5, 0.7 or 0.9
  std::string stored;      // the run whose checkpoint of format version 1 is kept

  [[nodiscard]] std::string to_step(long step) const { return command + limit(step); }
  [[nodiscard]] std::string endless() const {
    return to_step(100'000'000) + (app == "hydro" ? "--set end_time=1e9 " : "");
  }
  [[nodiscard]] std::string log() const { return app == "hydro" ? "clover.out" : "history.csv"; }
  [[nodiscard]] std::string limit(long step) const {
    return "--set " + step_key + "=" + std::to_string(step) + " ";
  }
};

inline std::ostream& operator<<(std::ostream& stream, const AppRun& run) {
  return stream << run.app;
}

inline std::vector<AppRun> app_runs() {
  return {{"hydro", hydro("through_walls"), "end_step", "--set xmax=77 ", "state.2.density",
           hydro("through_walls") + "--set x_cells=12 --set y_cells=9 "},
          {"bdf",
           bdf("tgv_walls") + "--set mesh.degree=3 --set time.cfl=0.3 --set solver.projection=3 "
                              "--set output.history_every=2 ",
           "time.steps", "--set mesh.deformation=0.04 ", "scalar.diffusivity",
           bdf("tgv_walls") +
               "--set mesh.elements=[2,1,2] --set mesh.degree=2 --set mesh.deformation=0.01 "},
          {"vms",
           vms("pipe") + "--set time.ramp=0.001 --set "
                         "output.history_every=2 ",
           "time.steps", "--set mesh.cells=[4,4,4] ", "fluid.kinematic_viscosity",
           vms("duct") + "--set mesh.cells=[3,2,4] "}};
}

// Skips in a build without HDF5.
class AppFileTest : public ::testing::TestWithParam<AppRun> {
 protected:
  void SetUp() override {
    if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  }

  const AppRun& app = GetParam();
  Workspace here;
};

}  // namespace tercet::testing

#define TERCET_ON_EVERY_APP(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(tercet::testing::app_runs()), \
                           ::testing::PrintToStringParamName())

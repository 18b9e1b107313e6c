// What the apps ask of a GPU, and in which order, as the simulated one records it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>
#include <utility>

#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// What a trace holds. A drain is a wait that finds kernels queued, and leaves none.
struct Counts {
  int launches = 0, graphs = 0, drains = 0;
};

Counts counts_of(const std::string& trace) {
  Counts counts;
  bool is_busy = false;
  std::istringstream calls(trace);
  for (std::string call; std::getline(calls, call);) {
    if (call.starts_with("launch ")) ++counts.launches;
    if (call.starts_with("graph ")) ++counts.graphs;
    if (call.find(" kernel") != std::string::npos) is_busy = true;
    if (call.ends_with("queued=0") && std::exchange(is_busy, false)) ++counts.drains;
  }
  return counts;
}

class SimulatedCuda : public ::testing::Test {
 protected:
  void SetUp() override {
    const DeviceList list = list_devices(Backend::cuda, {});
    if (list.devices.empty() || !list.devices.front().name.starts_with("Simulated")) {
      GTEST_SKIP() << "only the simulated GPU has a trace and settings";
    }
  }

  // Rank 0's calls.
  [[nodiscard]] std::string trace_of(const std::string& command) const {
    EXPECT_EQ(here.report_of("rm -f calls.*; TERCET_EXECUTOR_TRACE=calls " + command + on_cuda)
                  .at("/backend"),
              "cuda");
    return here.read("calls.0");
  }

  // What ten more of whatever `key` counts add to the trace.
  [[nodiscard]] Counts in_ten_more(const std::string& command, const std::string& key) const {
    const Counts few = counts_of(trace_of(command + "--set " + key + "=5"));
    const Counts more = counts_of(trace_of(command + "--set " + key + "=15"));
    return {more.launches - few.launches, more.graphs - few.graphs, more.drains - few.drains};
  }

  const std::string on_cuda = " --backend cuda";
  const std::string duct = vms("duct") + "--set mesh.cells=[4,4,16] --set output.history_every=0 ";
  const std::string vortex = bdf("tgv_walls") +
                             "--set mesh.degree=3 --set mesh.elements=[2,2,2] --set "
                             "solver.projection=3 --set output.history_every=0 ";
  Workspace here;
};

class SimulatedCudaMpi : public SimulatedCuda {
 protected:
  void SetUp() override {
    if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
    SimulatedCuda::SetUp();
  }

  [[nodiscard]] std::vector<std::string> short_runs() const {
    return {hydro("through_walls") + "--set end_step=3 ", vortex + "--set time.steps=2 ",
            duct + "--set time.steps=3 "};
  }
};

TEST_F(SimulatedCudaMpi, QueuesInteriorWorkBeforeWaitingForAHalo) {
  for (const std::string& command : short_runs()) {
    SCOPED_TRACE(command);
    std::istringstream calls(trace_of(mpirun(2) + command));
    int exchanges = 0;
    std::string kernel_stream;
    bool is_packed = false, has_interior = false;
    for (std::string name, stream, rest; calls >> name >> stream && std::getline(calls, rest);) {
      if (name == "launch") {
        kernel_stream = stream;
        has_interior = rest.find("halo_pack") == std::string::npos;
        is_packed = is_packed || !has_interior;
      } else if (is_packed && name == "copy") {
        EXPECT_NE(stream, kernel_stream);
      } else if (is_packed && name == "wait") {
        EXPECT_TRUE(has_interior) << "exchange " << exchanges;
      } else if (is_packed && name == "MPI_Waitall") {
        EXPECT_EQ(rest, " queued=1") << "exchange " << exchanges;
        is_packed = false;
        ++exchanges;
      }
    }
    EXPECT_GE(exchanges, 3);
  }
}

// The last two decks have boundary values that the host works out anew for each step.
TEST_F(SimulatedCudaMpi, CopiesOnlyThroughPinnedMemory) {
  std::vector<std::string> commands = short_runs();
  commands.push_back(bdf("ethier") + "--set mesh.degree=3 --set time.steps=2 ");
  commands.push_back(vms("ethier_decaying") + "--set mesh.cells=[4,4,4] --set time.steps=3 ");
  for (const std::string& command : commands) {
    const std::string calls = trace_of(mpirun(2) + command);
    EXPECT_GT(count_occurrences(calls, "from=pinned"), 0) << command;
    for (const char* copy : {"from=pageable", "to=pageable"})
      EXPECT_EQ(count_occurrences(calls, copy), 0) << command;
    // VMS's set-up and its last output send values that were never on the device.
    const bool is_vms = command.starts_with(vms());
    const int of_set_up =
        is_vms ? count_occurrences(trace_of(mpirun(2) + command + "--set time.steps=1"), "pageable")
               : 0;
    EXPECT_EQ(count_occurrences(calls, "pageable"), of_set_up) << command;
  }
}

TEST_F(SimulatedCudaMpi, SendsFromTheDeviceIfMpiSaysThatItCan) {
  const std::string aware = "TERCET_EXECUTOR_GPU_AWARE_MPI=1 " + mpirun(2);
  for (const std::string& command : short_runs()) {
    SCOPED_TRACE(command);
    const FlatJson alone = here.report_of(command + on_cuda);
    for (const auto& [run, is_direct] : {std::pair{aware + command, true},
                                         {aware + command + "--staging-buffer true", false},
                                         {mpirun(2) + command, false}}) {
      EXPECT_EQ(count_occurrences(trace_of(run), "memory=device") > 0, is_direct);
      const FlatJson report(here.read("report.json"));
      EXPECT_EQ(report.at("/communication/staging_buffer"), is_direct ? "false" : "true");
      expect_same_answer(report, alone);
    }
  }
  here.expect_failure(mpirun(2) + duct + "--staging-buffer false" + on_cuda, 2,
                      "cannot send from a GPU's memory");
}

// Each rank sees one GPU, number 0, as under Slurm's --gpus-per-task. A rank needs under 2 MB.
TEST_F(SimulatedCudaMpi, AddsUpMemoryByGpuAndHoldsItToWhatIsFree) {
  const std::string run =
      hydro("through_walls") + "--set x_cells=200 --set y_cells=200 --set end_step=1" + on_cuda;
  const std::string little = "TERCET_EXECUTOR_FREE_BYTES=2800000 ";
  EXPECT_EQ(here.run(little + mpirun(2) + run).status, 0);
  here.expect_failure(little + "TERCET_EXECUTOR_SAME_UUID=1 " + mpirun(2) + run, 2, "MiB free");
  here.expect_failure(little + run, 2, "MiB free");
}

TEST_F(SimulatedCuda, RunsAnIterationOfCgAsOneGraphWithoutDraining) {
  const std::string bp5 = bdf("bp5") + "--set mesh.elements=[2,2,2] --set mesh.degree=5 ";
  const Counts counts = in_ten_more(bp5, "bp5.iterations");
  EXPECT_EQ(counts.graphs, 10);
  EXPECT_EQ(counts.launches, 0);
  EXPECT_EQ(counts.drains, 0);
}

TEST_F(SimulatedCuda, RunsACycleOfMultigridAsOneGraphAndDrainsOnce) {
  const std::string bps5 =
      bdf() + "--set mode=bps5 --set mesh.elements=[6,2,2] --set mesh.degree=2 ";
  const Counts counts = in_ten_more(bps5, "bps5.solves");
  const double iterations = FlatJson(here.read("report.json")).result("iterations");
  ASSERT_THAT(iterations, ::testing::AllOf(::testing::Gt(3), ::testing::Lt(15)));  // no restart
  EXPECT_EQ(counts.graphs, 10 * iterations);
  EXPECT_EQ(counts.drains, 10 * (iterations + 2));  // the first norm, and the end of the step
}

TEST_F(SimulatedCuda, SeldomDrainsTheQueueInAStep) {
  const std::string absorbing =
      vms("pipe") + "--set boundary.outlet.absorbing=true --set output.history_every=0 ";
  EXPECT_EQ(in_ten_more(duct, "time.steps").drains, 0);
  EXPECT_EQ(in_ten_more(absorbing, "time.steps").drains, 0);
  EXPECT_EQ(
      in_ten_more(vms("tee") + "--set boundary.inlet.profile=womersley ", "time.steps").drains, 0);
  EXPECT_EQ(in_ten_more(vortex, "time.steps").drains, 20);  // for the CFL number, and at the end
  EXPECT_EQ(in_ten_more(hydro("through_walls") + "--set summary_frequency=0 ", "end_step").drains,
            10);
}

TEST_F(SimulatedCuda, ProfilesWithoutDrainingTheQueue) {
  EXPECT_EQ(in_ten_more(duct + "--profile ", "time.steps").drains, 0);
  EXPECT_GT(FlatJson(here.read("report.json")).number("/kernels/element_step/seconds"), 0);
}

TEST_F(SimulatedCuda, FitsEveryDegreeOfBdfIn48KiB) {
  // Multigrid and the filters need most at the highest degree.
  EXPECT_EQ(here.run("TERCET_EXECUTOR_SHARED_BYTES=49152 " + bdf("pipe") +
                     "--set mesh.degree=13 --check" + on_cuda)
                .status,
            0);
  for (int degree = 2; degree <= 13; ++degree) {
    SCOPED_TRACE(degree);
    const int layers = degree == 2 ? 2 : 1;  // with one, w would be nothing but rounding
    const std::string command =
        bdf("tgv_walls") + fmt::format(
                               "--set mesh.degree={} --set mesh.elements=[2,1,{}] --set "
                               "mesh.deformation=0.01 --set time.steps=1 --set time.dt=1e-4",
                               degree, layers);
    const FlatJson report =
        here.report_of("TERCET_EXECUTOR_SHARED_BYTES=49152 " + command + on_cuda);
    expect_close(report, here.report_of(command + " --backend cpu"));
  }
}

class LateChecks : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(LateChecks);

// A row of history after every step makes the host read each test before the next step begins.
TEST_P(LateChecks, EndVmsAsChecksMadeAtOnceDo) {
  const Workspace here;
  const std::string cube = vms("duct") + "--set mesh.cells=[4,4,4] --set time.steps=400 ";
  for (const auto& [fault, message] :
       {std::pair{"--set time.dt=0.05 ", "the flow diverged at step"},
        {"--set time.dt=1e-3 --set 'fluid.force=[0,0,\"sqrt(0.005-t)\"]' ", "fluid.force"}}) {
    const auto outcome = [&, options = fault](const char* every) {
      return here.run(
          GetParam().command_line(cube + options + "--set output.history_every=" + every));
    };
    const Outcome late = outcome("0"), at_once = outcome("1");
    EXPECT_THAT(late.err, ::testing::HasSubstr(message));
    EXPECT_EQ(late.err, at_once.err);
    EXPECT_EQ(late.status, at_once.status);
  }
}

}  // namespace
}  // namespace tercet::testing

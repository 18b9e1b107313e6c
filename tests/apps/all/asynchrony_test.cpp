// What the apps ask of a GPU, and in which order, as the simulated one records it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>
#include <utility>

#include "modules/bdf_elements_module.h"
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
  const std::string duct = vms("duct") + "--set mesh.cells=[3,3,64] --set output.history_every=0 ";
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
  commands.push_back(vms("ethier_decaying") +
                     "--set mesh.cells=[4,4,4] --set time.steps=3 --allow net-inflow ");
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

// The library says that it cannot, as Open MPI 4 does over a UCX that can.
TEST_F(SimulatedCudaMpi, SendsFromTheDeviceOnlyIfAsked) {
  const std::string able =
      "TERCET_EXECUTOR_GPU_AWARE_MPI=1 TERCET_EXECUTOR_MPI_SAYS=0 " + mpirun(2);
  for (const std::string& command : short_runs()) {
    SCOPED_TRACE(command);
    const FlatJson alone = here.report_of(command + on_cuda);
    for (const std::string staging : {"false", "true"}) {
      const std::string calls =
          trace_of(fmt::format("{}{}--staging-buffer {}", able, command, staging));
      EXPECT_EQ(count_occurrences(calls, "memory=device") > 0, staging == "false");
      const FlatJson report(here.read("report.json"));
      EXPECT_EQ(report.at("/communication/staging_buffer"), staging);
      expect_same_answer(report, alone);
    }
  }
}

// These libraries stop at a device's address. The first says that it takes one, as over a UCX
// without CUDA, or where Slurm hides the ranks' GPUs from each other. The second aborts if asked.
TEST_F(SimulatedCudaMpi, StagesByDefaultWhateverMpiSays) {
  for (const std::string library :
       {"TERCET_EXECUTOR_MPI_SAYS=1 MPICH_GPU_SUPPORT_ENABLED=1 ", "TERCET_EXECUTOR_MPI_SAYS=2 "}) {
    const std::string command = library + mpirun(2) + short_runs().front() + on_cuda;
    EXPECT_EQ(here.report_of(command).at("/communication/staging_buffer"), "true") << library;
    const Outcome straight = here.run(command + " --staging-buffer false");
    EXPECT_THAT(straight.err, ::testing::HasSubstr("this MPI is not GPU-aware"));
  }
}

// Each rank sees one GPU, number 0, as under Slurm's --gpus-per-task. A rank needs under 2 MB.
TEST_F(SimulatedCudaMpi, AddsUpMemoryByGpuAndHoldsItToWhatIsFree) {
  const std::string run =
      hydro("through_walls") + "--set x_cells=200 --set y_cells=200 --set end_step=1" + on_cuda;
  const std::string little = "TERCET_EXECUTOR_FREE_BYTES=2800000 ";
  EXPECT_EQ(here.run(little + mpirun(2) + run).status, 0);
  here.expect_failure(little + "TERCET_EXECUTOR_SAME_UUID=1 " + mpirun(2) + run, 2, "MiB free");
  here.expect_failure(little + run, 2, "MiB free");
  here.expect_warning(
      little + "TERCET_EXECUTOR_SAME_UUID=1 TERCET_EXECUTOR_MIG=1 " + mpirun(2) + run,
      "ranks 0-1 may share the GPU");
}

TEST_F(SimulatedCuda, LeavesOutAGpuThatIsOlderThanItsCode) {
  const std::string command =
      "TERCET_EXECUTOR_CAPABILITY=52 " + program("tercet-hydro") + shipped_deck("hydro/sod_x.in");
  EXPECT_NE(here.report_of(command).at("/backend"), "cuda");
  here.expect_failure(command + on_cuda, 2, "the GPU is an sm_52, and this build is for ");
}

TEST_F(SimulatedCuda, LoadsHydrosStateThroughTheReadOnlyCache) {
  const std::string calls =
      trace_of("TERCET_EXECUTOR_TRACE_LOADS=1 " + hydro("sod_x") + "--set end_step=2");
  for (const char* kernel : {"step_xy", "step_yx", "step_limit"})
    EXPECT_THAT(calls, ::testing::HasSubstr(fmt::format("of={} not_read_only=0\n", kernel)));
  EXPECT_THAT(calls, ::testing::ContainsRegex("of=reflect_walls not_read_only=[1-9]"));
}

TEST_F(SimulatedCuda, MakesAGraphAnewIfItCannotBeUpdated) {
  const std::string command = vortex + "--set time.steps=2" + on_cuda;
  expect_same_answer(here.report_of("TERCET_EXECUTOR_NO_GRAPH_UPDATES=1 " + command),
                     here.report_of(command));
}

TEST_F(SimulatedCuda, RunsAnIterationOfCgAsOneGraphWithoutDraining) {
  const std::string bp5 = bdf("bp5") + "--set mesh.elements=[2,2,2] --set mesh.degree=7 ";
  const Counts counts = in_ten_more(bp5, "bp5.iterations");
  EXPECT_EQ(counts.graphs, 20);  // in doubles, and again in floats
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
  EXPECT_EQ(in_ten_more(duct, "time.steps").drains, 0);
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

// The build of `scripts/test long` has every degree, and that of `scripts/test` a few.
TEST_F(SimulatedCuda, FitsEachDegreeOfBdfIn48KiBOrRefusesItAsLeftOut) {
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
    if (tercet::bdf::bdf_elements_variant(degree)().compiled_entries.at(Backend::cuda) == nullptr) {
      for (const char* sizing : {"", " --check --for-ranks 2"})
        here.expect_failure(command + on_cuda + sizing, 2, "with -DTERCET_BDF_DEGREES=all");
      continue;
    }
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

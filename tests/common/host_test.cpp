// What the programs make of the machine that they find themselves on.
#include <gmock/gmock.h>

#include "common/device/control_groups.h"
#include "common/device/cpu/thread_governor.h"
#include "common/device/processor.h"
#include "common/driver/energy.h"
#include "tests/apps/hydro/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// The files are as in Linux's powercap interface. A package's core is a part of it.
TEST(Energy, IsThatOfThePackagesWhileTheyStep) {
  const Workspace here;
  const auto set_counters = [&](int joules) {
    for (const std::string zone : {"0", "0:0", "1"}) {
      std::filesystem::create_directory(here.folder() / ("intel-rapl:" + zone));
      here.write("intel-rapl:" + zone + "/name", zone == "0:0" ? "core\n" : "package-" + zone);
      here.write("intel-rapl:" + zone + "/max_energy_range_uj", "10000000\n");
      here.write("intel-rapl:" + zone + "/energy_uj", std::to_string(joules % 10 * 1'000'000));
    }
  };
  const auto joules_of = [&](const std::filesystem::path& powercap, double step_seconds) {
    set_counters(2);
    EnergyMeter meter(world(), {}, powercap);
    set_counters(9);
    meter.start();
    for (int joules = 15; joules <= 45; joules += 6) {  // past several wraps
      set_counters(joules);
      meter.keep_up(0);
    }
    meter.stop();
    set_counters(49);
    Report report{.step_seconds = step_seconds};
    meter.add_to(report);
    EXPECT_FALSE(report.gpu_joules);
    return report.cpu_joules;
  };
  EXPECT_NEAR(joules_of(here.folder(), 1e3).value_or(0), 2 * 36, 1e-9);
  EXPECT_FALSE(joules_of(here.folder(), -1)) << "the steps were a small part of the time";
  EXPECT_FALSE(joules_of(here.folder() / "none", 1e3));
}

TEST(ControlGroups, GiveTheLeastLimitOfAGroupAndItsParents) {
  const Workspace here;
  ASSERT_EQ(here.run("mkdir -p proc/self sys/fs/cgroup/job/step").status, 0);
  here.write("proc/self/cgroup", "0::/job/step\n");
  here.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  here.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(group_limits(here.folder()).cores, INFINITY);
  EXPECT_EQ(group_limits(here.folder()).memory_bytes, INFINITY);
  here.write("sys/fs/cgroup/job/cpu.max", "125000 50000\n");
  here.write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  here.write("sys/fs/cgroup/job/memory.max", "4096\n");
  EXPECT_EQ(group_limits(here.folder()).cores, 2.5);
  EXPECT_EQ(group_limits(here.folder()).memory_bytes, 4096);
}

TEST(ControlGroups, AreReadInVersion1) {
  const Workspace here;
  ASSERT_EQ(
      here.run("mkdir -p proc/self sys/fs/cgroup/cpu,cpuacct/job sys/fs/cgroup/memory").status, 0);
  here.write("proc/self/cgroup", "4:cpu,cpuacct:/job\n3:memory:/\n");
  here.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  here.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  here.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
  here.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  here.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n");
  EXPECT_EQ(group_limits(here.folder()).cores, 3);
  EXPECT_EQ(group_limits(here.folder()).memory_bytes, 8192);
}

// The reset values of MIDR_EL1, from the cores' manuals.
TEST(Processor, IsNamedOnArm) {
  EXPECT_EQ(arm_core_name(0x410fd4f0), "Arm Neoverse V2");
  EXPECT_EQ(arm_core_name(0x461f0010), "Fujitsu A64FX");
  EXPECT_EQ(arm_core_name(0x410fd030), "Arm core 0xd03 of maker 0x41");
}

// Each task has Slurm's count, and nothing through which to find the others.
TEST(Launcher, IsRefusedIfItsTasksRunAlone) {
  const Workspace here;
  const std::string command = hydro("sod_x") + "--check";
  for (const char* sign : {"SLURM_STEP_NUM_TASKS=4 ", "PALS_RANKID=5 "}) {
    const std::string task = sign + ("OMPI_MCA_ess_singleton_isolated=1 " + command);
    here.expect_failure(task, 2, "[lone-task]");
    here.expect_warning(task + " --allow lone-task", "[lone-task, allowed]");
  }
  here.expect_no_warning("SLURM_STEP_NUM_TASKS=1 " + command);
  here.expect_no_warning(mpirun(2) + command);
}

// The seconds for launches that one thread does in 0.1 ms, and all threads in `together`.
double governed_seconds(ThreadGovernor& governor, int launches, double together) {
  constexpr double alone = 1e-4;
  double seconds = 0;
  for (int launch = 0; launch < launches; ++launch) {
    const bool has_threads = governor.allows_threads();
    has_threads ? governor.count_together(together, alone) : governor.count_alone(alone);
    seconds += has_threads ? together : alone;
  }
  return seconds;
}

TEST(ThreadGovernor, RestsTheThreadsOnlyWhileTheyLose) {
  ThreadGovernor governor;
  (void)governed_seconds(governor, 1, 0.5);  // a hiccup
  EXPECT_NEAR(governed_seconds(governor, 100'000, 5e-5), 5, 1e-6);
  EXPECT_LT(governed_seconds(governor, 100'000, 4e-3), 10.5);  // not 400
  EXPECT_LT(governed_seconds(governor, 100'000, 5e-5), 5.6);
}

TEST(Hip, IsRefusedWithoutADevice) {
  Workspace().expect_failure("HIP_VISIBLE_DEVICES=-1 " + hydro("thin") + "--backend hip", 2,
                             "no hip device");
}

}  // namespace
}  // namespace tercet::testing

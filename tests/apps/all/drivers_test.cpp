// The programs on the drivers and file systems of real clusters, as tests/mocks shows them.
#include <fmt/format.h>

#include <cerrno>

#include "common/device/buffer.h"
#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

class MockTest : public ::testing::Test {
 protected:
  explicit MockTest(const std::string& name)
      : library_(data_folder() / "../../mocks" / (name + ".so")) {}

  void SetUp() override {
    if (!exists(library_)) GTEST_SKIP() << "this build has no " << library_.filename();
  }

  // The start of a command, which may follow a launcher.
  [[nodiscard]] std::string mocked(const std::string& settings) const {
    if (!here.exists("mock.so")) copy_file(library_, here.folder() / "mock.so");
    return "env LD_PRELOAD=./mock.so " + settings + " ";
  }

  Workspace here;

 private:
  std::filesystem::path library_;
};

class HeavyMockOpencl : public MockTest {
 protected:
  HeavyMockOpencl() : MockTest("opencl") {}

  void SetUp() override {
    MockTest::SetUp();
    if (std::ranges::all_of(list_devices(Backend::opencl, {}).devices, &DeviceInfo::is_gpu))
      GTEST_SKIP() << "needs an OpenCL driver for the CPU";
  }

  // The options with which hydro's default schedule builds its march in registers.
  [[nodiscard]] std::string march_options_on(const std::string& gpu) const {
    const Outcome outcome =
        here.run(mocked("MOCK_GPU=" + gpu) + hydro("sod_x") + "--backend opencl --check");
    EXPECT_EQ(outcome.status, 42) << outcome.err;
    return here.read("shuffles.options");
  }

  // Compiles the march that march_options_on() left, with the clang that hipcc brings.
  void expect_march_shuffles_by(const std::string& instruction, const std::string& target) const {
    const std::string clang = here.has_program("clang-19") ? "clang-19" : "clang-15";
    if (!here.has_program(clang)) GTEST_SKIP() << "the march was chosen; compiling it needs clang";
    const Outcome compiled = here.run(clang + " -target " + target +
                                      " -nogpulib -D__OPENCL_VERSION__=120 -O0 -S -emit-llvm "
                                      "$(cat shuffles.options) shuffles.cl -o code");
    ASSERT_EQ(compiled.status, 0) << compiled.err;
    EXPECT_GE(count_occurrences(here.read("code"), instruction), 1);
    EXPECT_EQ(count_occurrences(here.read("code"), "sub_group"), 0);
  }
};

// The test below starts this one.
TEST(DISABLED_LargeArray, StartsAtZero) {
  constexpr Index bytes = (Index{1} << 31) + 4099;
  const DeviceInfo info = choose_device(Backend::opencl, "", {.threads = 2});
  ASSERT_TRUE(info.is_gpu);
  if (info.largest_array < bytes) GTEST_SKIP() << "the host has too little memory";
  const std::unique_ptr<Device> device = open_device(info, {.threads = 2});
  const Buffer<char> buffer(*device, bytes);
  std::vector<char> part(10'000);
  for (const Index first : {Index{0}, bytes - std::ssize(part)}) {
    buffer.read(part, first);
    EXPECT_THAT(part, ::testing::Each(0));
  }
}

TEST_F(HeavyMockOpencl, ClearsAnArrayOf2GiBOnNvidia) {
  const Outcome outcome =
      here.run(mocked("MOCK_GPU=nvidia") + program("tercet-tests") +
               "--gtest_also_run_disabled_tests --gtest_filter='*LargeArray.*'");
  if (outcome.out.find("too little memory") != std::string::npos) GTEST_SKIP() << outcome.out;
  EXPECT_EQ(count_occurrences(outcome.out, "OK ] DISABLED_LargeArray"), 1) << outcome.out;
}

TEST_F(HeavyMockOpencl, RunsWithoutOpenclC2AndAsksForExactDivision) {
  const std::string command = program("tercet-heat") + "--set nodes=43 --set steps=20 --backend ";
  expect_same_answer(here.report_of(mocked("MOCK_GPU=nvidia") + command + "opencl"),
                     here.report_of(command + "cpu"));
  const std::string options = here.read("options");
  const int modules = count_occurrences(options, "-DTERCET_PACK_WIDTH=1");
  EXPECT_GE(modules, 3);
  EXPECT_EQ(count_occurrences(options, "-cl-fp32-correctly-rounded-divide-sqrt"), modules);
}

// Each of two ranks needs 128 MB, and a GPU has 200.
TEST_F(HeavyMockOpencl, TellsApartTheApusOfAnMi300aNode) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  const auto check_on = [&](const std::string& gpus) {
    return mpirun(2) + mocked("MOCK_GPU_BYTES=200000000 " + gpus) + program("tercet-heat") +
           "--set nodes=4000 --backend opencl --check";
  };
  here.expect_no_warning(check_on("MOCK_GPU=mi300a MOCK_GPU_COUNT=4"));
  // Each rank is shown only its own, or both the same one: the driver does not say.
  here.expect_warning(check_on("MOCK_GPU=mi300a"), "ranks 0-1 may share the GPU 02:00.0 ");
  here.expect_failure(check_on("MOCK_GPU=nvidia"), 2, "for 2 ranks that share one ");
}

TEST_F(HeavyMockOpencl, MarchesInRegistersOnAmd) {
  EXPECT_THAT(march_options_on("mi300a"), ::testing::HasSubstr("-DTERCET_WARP_WIDTH=64"));
  expect_march_shuffles_by("call i32 @llvm.amdgcn.ds.bpermute", "amdgcn-amd-amdhsa -mcpu=gfx90a");
}

TEST_F(HeavyMockOpencl, MarchesInRegistersOnNvidia) {
  EXPECT_THAT(march_options_on("nvidia"), ::testing::HasSubstr("-DTERCET_WARP_WIDTH=32"));
  expect_march_shuffles_by("shfl.sync.idx", "nvptx64-nvidia-nvcl");
}

TEST_F(HeavyMockOpencl, MarchesIn16LanesWithLargeRegistersOnIntel) {
  EXPECT_THAT(march_options_on("intel_max"),
              ::testing::HasSubstr("-cl-intel-256-GRF-per-thread -DTERCET_WARP_WIDTH=16"));
}

class HeavyMockHip : public MockTest {
 protected:
  HeavyMockHip() : MockTest("hip") {}
};

// The map of ranks is printed before the device is opened, which then fails.
TEST_F(HeavyMockHip, TellsApartGpusThatHaveNoUuid) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  for (const auto& [settings, uuid] :
       {std::pair{"", "XX"}, {"MOCK_HIP_UUID=8b2e1f4a90c3d657", "8b2e1f4a90c3d657"}}) {
    const Outcome outcome =
        here.run(mpirun(2) + mocked(settings) + hydro("sod_x") + "--backend hip --check");
    if (outcome.err.find("this build is for") != std::string::npos) GTEST_SKIP() << outcome.err;
    for (const int domain : {0, 1})
      EXPECT_EQ(count_occurrences(outcome.out, fmt::format(" {}@000{}:02:00", uuid, domain)), 1);
    EXPECT_EQ(count_occurrences(outcome.err, "share the GPU"), 0) << outcome.err;
  }
}

class HeavyMockLustre : public MockTest {
 protected:
  HeavyMockLustre() : MockTest("lustre") {}
};

TEST_F(HeavyMockLustre, WritesUnlessSpaceIsSureToBeLacking) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const auto saving_with = [&](int error) {
    return mocked(fmt::format("MOCK_FALLOCATE_ERROR={}", error)) + hydro("sod_x") +
           "--checkpoint-every 0 --fields-every 0";
  };
  here.expect_failure(saving_with(EDQUOT), 3, "Disk quota exceeded");
  EXPECT_FALSE(here.exists("checkpoint.h5"));
  EXPECT_EQ(here.run(saving_with(524)).status, 0);
  EXPECT_TRUE(here.exists("checkpoint.h5"));
}

}  // namespace
}  // namespace tercet::testing

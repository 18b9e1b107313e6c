// Tests that run on every backend.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "common/base/communicator.h"
#include "common/device/backends.h"
#include "tests/support/program.h"

namespace tercet::testing {

// The ranks that this test program was started on: one, unless a test has started it under MPI.
const Communicator& world();

struct DeviceCase {
  std::string name;
  Backend backend;
  int threads;
  int team_size;  // 0 for the device's own choice

  // An app's command, with the environment and options that run it on this device.
  [[nodiscard]] std::string command_line(const std::string& command) const;

  // Runs that. The test fails unless it succeeds, on this backend and this many threads, or all
  // that the device can use.
  [[nodiscard]] FlatJson report_of(const std::string& command) const;
};

inline std::ostream& operator<<(std::ostream& stream, const DeviceCase& device) {
  return stream << device.name;
}

// The first is the plain cpu backend, which makes the references.
std::vector<DeviceCase> device_cases();

inline std::vector<DeviceCase> other_device_cases() {
  const std::vector<DeviceCase> all = device_cases();
  return {all.begin() + 1, all.end()};
}

std::unique_ptr<Device> open_cpu(int threads = 1);

// Skips if the backend has no device, or fails if TERCET_REQUIRE_BACKENDS names the backend.
class DeviceTest : public ::testing::TestWithParam<DeviceCase> {
 protected:
  void SetUp() override;
  Device& device() { return *device_; }

  // The report of a command on the cpu backend. The cases of one test share it, if
  // TERCET_TEST_REFERENCES names a folder for that, which must start empty.
  [[nodiscard]] static FlatJson reference_of(const std::string& command,
                                             const Workspace& here = Workspace());

 private:
  std::unique_ptr<Device> device_;
};

// Skips in a build without MPI.
class MpiTest : public ::testing::Test {
 protected:
  void SetUp() override;

  // The answer and every CSV file must be those of a run without a launcher.
  void expect_same_on(std::initializer_list<int> rank_counts, const std::string& command) const;

  Workspace here;
};

}  // namespace tercet::testing

#define TERCET_ON_EVERY_DEVICE(Suite)                                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(tercet::testing::device_cases()), \
                           ::testing::PrintToStringParamName())

// For tests that compare with reference_of(), which the plain cpu backend would only repeat.
#define TERCET_ON_OTHER_DEVICES(Suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(tercet::testing::other_device_cases()), \
                           ::testing::PrintToStringParamName())

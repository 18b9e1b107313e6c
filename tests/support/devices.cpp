#include "tests/support/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/files.h"
#include "common/io/draft.h"

namespace tercet::testing {

const Communicator& world() {
  static const Communicator communicator;
  return communicator;
}

std::string DeviceCase::command_line(const std::string& command) const {
  return fmt::format("OMP_NUM_THREADS={} {} --backend {}{}", threads, command,
                     backend_name(backend),
                     team_size > 0 ? fmt::format(" --team-size {}", team_size) : "");
}

FlatJson DeviceCase::report_of(const std::string& command) const {
  FlatJson report = Workspace().report_of(command_line(command));
  EXPECT_EQ(report.at("/backend"), backend_name(backend));
  EXPECT_EQ(report.number("/threads"),
            std::min(threads, choose_device(backend, "", {.threads = threads}).most_threads));
  return report;
}

// On a CPU device the two opencl cases are the two team shapes. 24 lanes are no whole warp, and
// make several strips of a small mesh. Every other backend of the table gets one case.
std::vector<DeviceCase> device_cases() {
  std::vector<DeviceCase> cases{
      {"cpu", Backend::cpu, 1, 0},       {"cpu_2_threads", Backend::cpu, 2, 0},
      {"opencl", Backend::opencl, 2, 0}, {"opencl_24_lanes", Backend::opencl, 2, 24},
      {"cuda", Backend::cuda, 1, 0},     {"cuda_24_lanes", Backend::cuda, 1, 24}};
  for (const BackendRow& row : backend_table) {
    if (std::ranges::count(cases, row.backend, &DeviceCase::backend) == 0)
      cases.push_back({std::string(row.name), row.backend, row.is_for_gpus ? 1 : 2, 0});
  }
  return cases;
}

std::unique_ptr<Device> open_cpu(int threads) {
  return open_device(choose_device(Backend::cpu, "", {}), {.threads = threads});
}

void DeviceTest::SetUp() {
  const DeviceCase& wanted = GetParam();
  DeviceOptions options{.threads = wanted.threads, .node_rank = world().node_rank()};
  if (wanted.team_size > 0) options.team_sizes[""] = wanted.team_size;
  const DeviceList list = list_devices(wanted.backend, options);
  if (list.devices.empty()) {
    const char* required = std::getenv("TERCET_REQUIRE_BACKENDS");
    if (required != nullptr &&
        std::string_view(required).find(backend_name(wanted.backend)) != std::string_view::npos) {
      FAIL() << "a required backend has no device: " << list.why_empty;
    }
    GTEST_SKIP() << list.why_empty;
  }
  device_ = open_device(choose_device(wanted.backend, "", options), options);
}

FlatJson DeviceTest::reference_of(const std::string& command, const Workspace& here) {
  const char* folder = std::getenv("TERCET_TEST_REFERENCES");
  if (folder == nullptr) return here.report_of(command);
  // Two tests may write different files under one name, and the simulated GPU's programs and decks
  // lie elsewhere.
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string_view name = test.name();
  const std::string top = data_folder().parent_path().parent_path();
  std::string key = command;
  for (std::size_t at = 0; (at = key.find(top, at)) != std::string::npos;)
    key.erase(at, top.size());
  const std::filesystem::path path =
      fmt::format("{}/{}.{}.{:x}", folder, test.test_suite_name(), name.substr(0, name.find('/')),
                  std::hash<std::string>()(key));
  if (exists(path)) return FlatJson(read_file(path, std::size_t{1} << 28));
  FlatJson report = here.report_of(command);
  if (!HasFailure()) Draft(path, here.read("report.json")).publish();
  return report;
}

void MpiTest::SetUp() {
  if (mpirun(1).empty()) GTEST_SKIP() << "built without MPI";
}

void MpiTest::expect_same_on(std::initializer_list<int> rank_counts,
                             const std::string& command) const {
  const FlatJson expected = here.report_of(command);
  const std::string tables = here.run("cat *.csv; rm *.csv").out;
  for (const int ranks : rank_counts) {
    SCOPED_TRACE(std::to_string(ranks) + " ranks");
    const FlatJson report = here.report_of(mpirun(ranks) + command);
    EXPECT_EQ(report.number("/ranks"), ranks);
    expect_same_answer(report, expected);
    EXPECT_EQ(here.run("cat *.csv; rm *.csv").out, tables);
  }
}

}  // namespace tercet::testing

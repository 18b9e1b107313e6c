#include <gmock/gmock.h>
#include <sys/mman.h>

#include "common/base/files.h"
#include "common/base/stop_signals.h"
#include "common/base/text.h"
#include "tests/support/devices.h"
#include "tests/support/program.h"

namespace tercet::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Text, SuggestsOnlyANearName) {
  constexpr std::array<std::string_view, 3> names{"x_cells", "y_cells", "end_time"};
  EXPECT_EQ(suggestion("y_cels", names), "; did you mean 'y_cells'?");
  EXPECT_EQ(suggestion("endtime", names), "; did you mean 'end_time'?");
  EXPECT_EQ(suggestion("banana", names), "");
}

TEST(Text, FormatsSizesAndDurations) {
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1.5 * 1024 * 1024 * 1024), "1.5 GiB");
  EXPECT_EQ(format_duration(59.6), "1 min 00 s");
  EXPECT_EQ(format_duration(7500), "2 h 05 min");
}

TEST(Files, RefuseWhatCannotBeRead) {
  const Workspace here;
  here.write("five", "12345");
  EXPECT_EQ(read_file(here.folder() / "five", 5), "12345");
  EXPECT_THAT([&] { read_file(here.folder() / "five", 4); },
              ThrowsMessage<InputError>(HasSubstr("longer than the limit")));
  EXPECT_THAT([&] { read_file(here.folder(), 4); },
              ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

TEST(Files, ReportAFullDisk) {
  EXPECT_THAT([] { write_file("/dev/full", "text"); },
              ThrowsMessage<RunError>(HasSubstr("No space left")));
}

TEST(Collective, OneRanksErrorReachesAll) {
  try {
    world().together([] {
      if (world().rank() == world().size() - 1) throw InputError("the last rank's");
    });
    FAIL() << "nothing was thrown";
  } catch (const SharedError& error) {
    EXPECT_STREQ(error.what(), "the last rank's");
    EXPECT_EQ(error.status(), ExitStatus::bad_input);
  }
}

// The memory is never touched, so it need not exist.
TEST(Collective, AReductionCarriesTheStopSignal) {
  Traffic traffic;
  world().count_traffic(&traffic);
  std::array<std::int64_t, 1> one{1};
  world().sum(one);
  EXPECT_EQ(stop_signal(world()), "");
  EXPECT_EQ(world().max(world().rank()), one[0] - 1);
  EXPECT_EQ(stop_signal(world()), "");
  const double carriers = traffic.reductions;
  EXPECT_EQ(stop_signal(world()), "");
  world().count_traffic(nullptr);
  EXPECT_LE(carriers, 2);
  EXPECT_EQ(traffic.reductions - carriers, world().size() > 1 ? 1 : 0) << "with none to ride on";
}

TEST(Collective, RefusesMoreValuesThanMpiCanCount) {
  if (world().size() == 1) GTEST_SKIP() << "a lone rank gives MPI nothing";
  constexpr std::size_t too_many = most_mpi_values + 1, bytes = too_many * sizeof(double);
  void* memory =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const std::span values(static_cast<double*>(memory), too_many);
  const auto refused = ThrowsMessage<RunError>(HasSubstr("MPI can count only 2147483647"));
  // Each part fits. On three ranks, the total wraps round to a negative and a positive number.
  EXPECT_THAT([&] { (void)world().gather<double>(values.first(too_many / 2)); }, refused);
  EXPECT_THAT([&] { (void)world().gather<double>(values.first(too_many - 1)); }, refused);
  EXPECT_THAT([&] { world().sum({static_cast<std::int64_t*>(memory), too_many}); }, refused);
  EXPECT_THAT([&] { (void)world().gather(std::as_bytes(values), Communicator::To::node); },
              refused);
  const std::array message{Transfers::Message(0, values.first(too_many / 2))};
  EXPECT_THAT([&] { Transfers(world()).start(message, {}); }, refused);
  EXPECT_THAT([&] { Transfers(world()).start({}, message); }, refused);
  munmap(memory, bytes);
}

// The tests named Collective hold for any number of ranks.
TEST(Mpi, RunsTheSharedLayersTestsOnThreeRanks) {
  if (mpirun(3).empty()) GTEST_SKIP() << "built without MPI";
  const Outcome outcome = Workspace().run(
      mpirun(3) + program("tercet-tests") +
      "--gtest_color=no --gtest_filter='Collective.*:Collective*/cpu:Collective*/cuda'");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_EQ(count_occurrences(outcome.out, "OK ] CollectiveHalo.DeliversEachField/cpu"), 3);
  EXPECT_EQ(count_occurrences(outcome.out, "OK ] Collective.RefusesMoreValues"), 3);
}

}  // namespace
}  // namespace tercet::testing

// How many faults a burn-in's checksum catches, beside a tolerance on the final energy. The table
// that this prints is in docs/burn-in.md.
#include <fmt/format.h>

#include <cstring>
#include <random>

#include "apps/bdf/cases/flow_case.h"
#include "apps/bdf/deck/deck.h"
#include "apps/hydro/hydro_case.h"
#include "apps/vms/vms_case.h"
#include "common/device/language/views.h"
#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

struct Answer {
  std::string checksum;  // empty if the run failed
  double energy = NAN;
};

std::unique_ptr<Case> burn_in_case(const std::string& app) {
  const std::filesystem::path path =
      data_folder() / "inputs" / app /
      (app == "hydro" ? "benchmark_burn_in.in" : "benchmark_burn_in.toml");
  const DeckText text{path.string(), read_file(path, 1 << 20)};
  if (app != "bdf") return app == "vms" ? vms::read_case(text, {}) : hydro::read_case(text, {});
  TomlDeck deck = bdf::open_deck(text, {});
  return bdf::read_flow_case(deck, text.name);
}

// `watcher` sees the launches of the steps.
Answer answer_of(const std::string& app, const Workspace& here,
                 const Device::Watcher& watcher) try {
  const std::unique_ptr<Device> device = open_cpu();
  Console silence(false, true);
  const RunContext run{{.output_dir = here.folder()}, world(), silence, 1};
  const std::unique_ptr<Case> problem = burn_in_case(app);
  problem->prepare(run);
  const std::unique_ptr<Simulation> simulation = problem->start(run, *device);
  for (simulation->write_output(); !simulation->finished(); simulation->write_output()) {
    device->watch(watcher);
    simulation->step();
    device->watch({});
  }
  Report report;
  simulation->conclude(report);
  return {report.checksum,
          std::ranges::find(report.results, "kinetic_energy", &Quantity::name)->value};
} catch (const Error&) {
  return {};
}

// Calls visit(first byte, values, bytes of each) for the arrays of reals that a launch wrote.
void for_each_written(const Launch& launch, const auto& visit) {
  for (const Argument& argument : launch.arguments) {
    View<unsigned char> view{};
    if (argument.written) std::memcpy(&view, argument.value, sizeof view);
    if (view.size > 0)
      visit(view.data, view.size, argument.written == Precision::in_single ? 4 : 8);
  }
}

// Flips bits of one value. False if it was 0, which is padding or unused more often than not.
bool flip(unsigned char* value, int bytes, int count, std::mt19937_64& random) {
  std::uint64_t bits = 0, mask = 0;
  std::memcpy(&bits, value, static_cast<std::size_t>(bytes));
  if (bits == 0) return false;
  while (std::popcount(mask) < count)
    mask |= std::uint64_t{1} << random() % static_cast<unsigned>(8 * bytes);
  bits ^= mask;
  std::memcpy(value, &bits, static_cast<std::size_t>(bytes));
  return true;
}

class LongInjection : public AppFileTest {};
TERCET_ON_EVERY_APP(LongInjection);

// Every value that a step's kernels write is as likely to be hit. CloverLeaf passes a kinetic
// energy within 0.001%.
TEST_P(LongInjection, TheChecksumCatchesMoreThanTheEnergy) {
  constexpr int trials = 500;
  Index written = 0;
  const Answer right = answer_of(app.app, here, [&](const Launch& launch) {
    for_each_written(launch,
                     [&](unsigned char* /*data*/, Index size, int /*bytes*/) { written += size; });
  });
  std::mt19937_64 random(1);
  for (const bool is_single : {true, false}) {
    int by_checksum = 0, by_energy = 0;
    for (int injected = 0; injected < trials;) {
      auto place = static_cast<Index>(random() % static_cast<std::uint64_t>(written));
      bool has_hit = false;
      const Answer answer = answer_of(app.app, here, [&](const Launch& launch) {
        for_each_written(launch, [&](unsigned char* data, Index size, int bytes) {
          if (place >= 0 && place < size)
            has_hit = flip(data + place * bytes, bytes,
                           is_single ? 1 : 2 + static_cast<int>(random() % 7), random);
          place -= size;
        });
      });
      const bool is_other = answer.checksum != right.checksum;
      const bool is_far = !(std::abs(answer.energy / right.energy - 1) <= 1e-5);
      ASSERT_TRUE(has_hit || !is_other);
      ASSERT_TRUE(is_other || !is_far);
      injected += has_hit ? 1 : 0;
      by_checksum += is_other ? 1 : 0;
      by_energy += is_far ? 1 : 0;
    }
    fmt::print("{}, {}: of {} faults, the checksum caught {} and the energy {}\n", app.app,
               is_single ? "one bit" : "2 to 8 bits", trials, by_checksum, by_energy);
    EXPECT_GT(by_checksum, by_energy + trials / 5);
  }
}

}  // namespace
}  // namespace tercet::testing

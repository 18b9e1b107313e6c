// tercet-roof: a device's memory bandwidth and peaks in double and single, through our own
// backends.
#include <fmt/format.h>

#include "common/base/stopwatch.h"
#include "common/deck/toml_deck.h"
#include "common/device/launch.h"
#include "common/reduce/checksum.h"
#include "common/reduce/reducer.h"
#include "common/run/app.h"
#include "modules/roof_peak.h"
#include "modules/roof_probes.h"

namespace tercet::roof {
namespace {

constexpr Index widest_pack = 8;
constexpr int rounds = 1024;

#ifdef __aarch64__
constexpr bool host_has_four_pipes = true;
#else
constexpr bool host_has_four_pipes = false;
#endif

struct Settings {
  Index points = Index{1} << 25;  // of each of three arrays, on each rank
  Index repetitions = 10;
};

// A roof is an upper bound, so each rate is the best of the repetitions.
class RoofSimulation final : public Simulation {
 public:
  RoofSimulation(Settings settings, const Communicator& world, Device& device)
      : settings_(settings),
        world_(world),
        device_(device),
        reducer_(device, world),
        packs_(settings.points / device.shape().pack_width),
        teams_(teams_sharing(device, packs_)),
        a_(device, settings.points),
        b_(device, settings.points),
        c_(device, settings.points),
        sums_(device, teams_.count),
        chains_(device, teams_.count),
        single_chains_(device, teams_.count) {
    teams_.points = settings.points;
  }

  [[nodiscard]] Position position() const override {
    return {done_, 0, static_cast<double>(done_) / static_cast<double>(settings_.repetitions)};
  }
  [[nodiscard]] bool finished() const override { return done_ == settings_.repetitions; }

  void step() override {
    const auto points = static_cast<double>(settings_.points);
    measure("triad_gb_per_second", 24 * points,
            [&] { launch<stream_triad>(device_, teams_, packs_, b_, c_, a_); });
    measure("update_gb_per_second", 48 * points,
            [&] { launch<stream_update>(device_, teams_, packs_, a_, b_, c_); });
    measure("read_gb_per_second", 24 * points,
            [&] { launch<stream_read>(device_, teams_, packs_, a_, b_, c_, sums_); });
    measure_peak<double>("peak_gflop_per_second", chains_);
    measure_peak<float>("single_peak_gflop_per_second", single_chains_);
    ++done_;
  }

  // After n repetitions b = c = n and a = 1.5 (n - 1) + 1, all exactly.
  void conclude(Report& report) override {
    const auto n = static_cast<double>(done_);
    const double chain_sum = chains() * (rounds + 0.5 * (chains() + 1));
    const char* source = "the closed form";
    report.checks = {{"least_value", reducer_.min(a_), 1.5 * n - 0.5, 0, source},
                     {"largest_sum", reducer_.max(sums_), 3.5 * n - 0.5, 0, source},
                     {"chain_sum", reducer_.max(chains_), chain_sum, 0, source},
                     {"single_chain_sum", reducer_.max(single_chains_), chain_sum, 0, source}};
    Checksum checksum;
    for (Index k = 0; const Check& check : report.checks) {
      if (world_.is_root()) checksum.add(0, k++, check.value);
    }
    report.checksum = checksum.over_all_ranks(world_);
    for (const auto& [name, rate] : rates_) report.rates.push_back({name, rate});
  }

 private:
  [[nodiscard]] bool is_wide() const { return host_has_four_pipes && !device_.info().is_gpu; }
  [[nodiscard]] double chains() const { return is_wide() ? WIDE_CHAINS : CHAINS; }

  template <class T>  // double or float
  void measure_peak(const std::string& name, Buffer<double>& sums) {
    const Index packs = std::max<Index>(packs_ / 64, 2);
    const Index values = packs * device_.shape().pack_width_in(precision_of<T>);
    measure(name, 2 * chains() * rounds * static_cast<double>(values), [&] {
      if (is_wide()) return launch<peak_fma_wide, T>(device_, teams_, packs, rounds, 1.0, sums);
      launch<peak_fma, T>(device_, teams_, packs, rounds, 1.0, sums);
    });
  }

  template <class Launch>
  void measure(const std::string& name, double amount, const Launch& run) {
    world_.barrier();
    const Stopwatch stopwatch;
    run();
    device_.synchronize();
    rates_[name] =
        std::max(rates_[name], 1e-9 * amount * world_.size() / world_.max(stopwatch.seconds()));
  }

  Settings settings_;
  const Communicator& world_;
  Device& device_;
  Reducer reducer_;
  Index packs_;
  Teams teams_;
  Buffer<double> a_, b_, c_, sums_, chains_, single_chains_;
  std::map<std::string, double> rates_;
  Index done_ = 0;
};

class RoofCase final : public Case {
 public:
  RoofCase(const DeckText& text, const std::vector<Override>& overrides) : origin_(text.name) {
    TomlDeck deck(text.text, text.name, overrides,
                  std::to_array<std::string_view>({"points", "repetitions"}));
    if (const DeckValue* points = deck.take("points")) {
      settings_.points = points->whole(widest_pack, Index{1} << 44) / widest_pack * widest_pack;
      origin_ = points->origin;
    }
    if (const DeckValue* count = deck.take("repetitions"))
      settings_.repetitions = count->whole(1, 1'000'000);
    deck.require_all_taken();
  }

  void use_single_precision() override {
    throw InputError("--precision single: leave it out, since every run measures both peaks");
  }

  [[nodiscard]] Facts facts() const override {
    return {.description = fmt::format("three arrays of {} points", settings_.points),
            .work = settings_.points,
            .work_unit = "point",
            .size_origin = origin_,
            .modules = {&roof_probes_module(), &roof_peak_module(), &roof_peak_single_module()},
            .has_state = false};
  }

  [[nodiscard]] double memory_bytes(int /*rank*/, int /*ranks*/) const override {
    return 24 * static_cast<double>(settings_.points);
  }
  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    return {.largest_array = memory_bytes(rank, ranks) / 3};
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::make_unique<RoofSimulation>(settings_, run.world, device);
  }

 private:
  Settings settings_;
  std::string origin_;
};

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  return std::make_unique<RoofCase>(text_or_empty(deck), overrides);
}

}  // namespace
}  // namespace tercet::roof

int main(int argc, char** argv) {
  const tercet::App app{
      .usage = {.name = "roof",
                .summary =
                    "A device's memory bandwidth, and its peaks in double and single precision.",
                .deck = "A TOML deck with points and repetitions"},
      .read_case = tercet::roof::read_case};
  return run_app(app, argc, argv);
}

#include "apps/bdf/benchmarks/update_benchmark.h"

#include <fmt/format.h>

#include "apps/bdf/benchmarks/update_trial.h"
#include "common/base/stopwatch.h"
#include "common/device/warm_up.h"
#include "modules/bdf_history_module.h"
#include "modules/bdf_updates_module.h"

namespace tercet::bdf {
namespace {

constexpr std::array<std::string_view, 3> trial_names{"double", "single", "both"};
constexpr std::array<std::string_view, 3> update_names{"bdf", "ext", "fused"};

// A result passes through at most 13 roundings of half an epsilon, its coefficient's included.
constexpr double allowed_epsilons = 6.5;

struct UpdateSettings {
  Index points = 4'000'000;
  Index repetitions = 10;
  std::vector<std::size_t> precisions{0, 1};
  std::vector<int> orders{1, 2, 3};
};

// One line of the results.
struct Row {
  std::string name;
  std::size_t trial;
  Update update;
  int order;
  std::array<std::vector<double>, 2> seconds;  // of the update, and of its stream kernel
};

// Neighbouring rows use different arrays, so that none finds its data in cache.
std::vector<Row> rows_of(const UpdateSettings& settings) {
  std::vector<Row> rows;
  for (const Update update : {Update::bdf, Update::ext, Update::fused}) {
    for (const int order : settings.orders) {
      std::size_t trial = 0;
      for (const std::size_t precision : settings.precisions) {
        for (const char* field : {"velocity", "scalar"}) {
          const std::string name =
              fmt::format("{}{}_{}_{}", update_names[static_cast<std::size_t>(update)], order,
                          field, trial_names[precision]);
          rows.push_back({name, trial++, update, order});
        }
      }
    }
  }
  return rows;
}

std::string result_name(const Row& row, std::string_view quantity) {
  return fmt::format("updates.{}.{}", row.name, quantity);
}

class UpdateSimulation final : public Simulation {
 public:
  UpdateSimulation(const UpdateSettings& settings, const RunContext& run, Device& device)
      : settings_(settings), run_(run), device_(device), rows_(rows_of(settings)) {
    const EvenSplit split{settings.points, run.world.size()};
    const int rank = run.world.rank();
    for (const std::size_t precision : settings.precisions) {
      for (const int components : {3, 1}) {
        trials_.push_back(
            make_trial(device, precision == 1, components, split.first(rank), split.size(rank)));
      }
    }
    warm_up(device, [&] { time_all(); });
    for (Row& row : rows_) row.seconds = {};
  }

  [[nodiscard]] Position position() const override {
    return {done_, 0, static_cast<double>(done_) / static_cast<double>(settings_.repetitions)};
  }

  [[nodiscard]] bool finished() const override { return done_ == settings_.repetitions; }

  void step() override {
    time_all();
    ++done_;
  }

  void conclude(Report& report) override {
    Checksum checksum;
    int label = 0;
    report.summary =
        fmt::format("{:<24}{:>9}{:>13}{:>15}", "update", "GB/s", "% of stream", "error/epsilon");
    for (Row& row : rows_) {
      UpdateTrial& trial = *trials_[row.trial];
      const double error =
          run_.world.max(trial.largest_error(row.update, row.order, label++, checksum));
      const auto rate = [&](bool stream) {
        std::vector<double>& seconds = row.seconds[stream ? 1 : 0];
        std::ranges::sort(seconds);
        return 1e-9 * trial.bytes_per_point(row.update, row.order, stream) *
               static_cast<double>(settings_.points) / seconds[seconds.size() / 2];
      };
      const double own = rate(false), stream = rate(true);
      report.results.push_back({result_name(row, "error"), error});
      report.rates.push_back({result_name(row, "gb_per_second"), own});
      report.rates.push_back({result_name(row, "stream_gb_per_second"), stream});
      report.checks.push_back(
          {result_name(row, "error"), error, 0, allowed_epsilons, "an evaluation in long double"});
      report.summary += fmt::format("\n{:<24}{:>9.1f}{:>13.0f}{:>15.2f}", row.name, own,
                                    100 * own / stream, error);
    }
    report.checksum = checksum.over_all_ranks(run_.world);
  }

 private:
  void time_all() {
    for (std::size_t first = 0; first < rows_.size(); first += trials_.size()) {
      for (const bool stream : {false, true}) {
        for (Row& row : std::span(rows_).subspan(first, trials_.size())) {
          const Stopwatch stopwatch;
          trials_[row.trial]->run(row.update, row.order, stream);
          device_.synchronize();
          row.seconds[stream ? 1 : 0].push_back(run_.world.max(stopwatch.seconds()));
        }
      }
    }
  }

  const UpdateSettings& settings_;
  const RunContext& run_;
  Device& device_;
  std::vector<Row> rows_;
  std::vector<std::unique_ptr<UpdateTrial>> trials_;
  Index done_ = 0;
};

class UpdateCase final : public Case {
 public:
  UpdateCase(TomlDeck& deck, std::string name) : size_origin_(std::move(name)) {
    if (const DeckValue* points = deck.take("update.points")) {
      settings_.points = points->whole(1, Index{1} << 44);
      size_origin_ = points->origin;
    }
    if (const DeckValue* count = deck.take("update.repetitions"))
      settings_.repetitions = count->whole(1, 1'000'000);
    if (const DeckValue* order = deck.take("update.order"))
      settings_.orders = {static_cast<int>(order->whole(1, highest_order))};
    if (const DeckValue* precision = deck.take("update.precision")) {
      if (const std::size_t chosen = precision->choice(trial_names); chosen < 2)
        settings_.precisions = {chosen};
    }
  }

  [[nodiscard]] Facts facts() const override {
    std::vector<std::string> names;
    for (const Row& row : rows_of(settings_)) names.push_back(result_name(row, "error"));
    return {.description = fmt::format("the updates on {} points", settings_.points),
            .work = settings_.points,
            .work_unit = "point",
            .size_origin = size_origin_,
            .result_names = names,
            .modules = {&bdf_updates_module(), &bdf_updates_single_module(), &bdf_history_module(),
                        &bdf_history_single_module()},
            .has_state = false};
  }

  [[nodiscard]] double memory_bytes(int rank, int ranks) const override {
    constexpr int words = 4 * 6 + 2 + 3;  // four components, two masses, and the host's copies
    double bytes = 0;
    for (const std::size_t precision : settings_.precisions)
      bytes += words * (precision == 0 ? 8 : 4);
    return bytes * static_cast<double>(EvenSplit{settings_.points, ranks}.size(rank));
  }

  [[nodiscard]] bool same_problem(const DeckText& /*other*/) const override {
    return false;  // every run checks itself
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::make_unique<UpdateSimulation>(settings_, run, device);
  }

 private:
  UpdateSettings settings_;
  std::string size_origin_;
};

}  // namespace

std::unique_ptr<Case> read_update_case(TomlDeck& deck, const std::string& name) {
  return std::make_unique<UpdateCase>(deck, name);
}

}  // namespace tercet::bdf

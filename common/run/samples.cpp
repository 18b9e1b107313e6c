#include "common/run/samples.h"

#include <utility>

namespace tercet {
namespace {

class BatchOfOne final : public Batch {
 public:
  explicit BatchOfOne(std::unique_ptr<Simulation> simulation)
      : simulation_(std::move(simulation)) {}

  [[nodiscard]] Simulation& member(std::size_t /*index*/) override { return *simulation_; }

  void step(bool run_ahead, const OnFailure& on_failure) override {
    try {
      run_ahead ? simulation_->step_and_run_ahead() : simulation_->step();
    } catch (const SharedError& error) {
      on_failure(0, error);
    }
  }

 private:
  std::unique_ptr<Simulation> simulation_;
};

class SamplesInTurn final : public SampleSet {
 public:
  explicit SamplesInTurn(const SampledCase& base) : base_(base) {}

  Case* add(const std::optional<DeckText>& deck, const std::vector<Override>& overrides) override {
    return cases_.emplace_back(base_.sample(deck, overrides)).get();
  }

  [[nodiscard]] std::unique_ptr<Batch> start(std::size_t first,
                                             std::span<const RunContext* const> runs,
                                             Device& device) override {
    return std::make_unique<BatchOfOne>(cases_[first]->start(*runs.front(), device));
  }

 private:
  const SampledCase& base_;
  std::vector<std::unique_ptr<Case>> cases_;
};

}  // namespace

std::unique_ptr<Case> SampledCase::sample(const std::optional<DeckText>& /*deck*/,
                                          const std::vector<Override>& /*overrides*/) const {
  return nullptr;
}

std::unique_ptr<SampleSet> SampledCase::sample_set() const {
  return std::make_unique<SamplesInTurn>(*this);
}

}  // namespace tercet

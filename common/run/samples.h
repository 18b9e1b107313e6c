// What an app gives an ensemble: the set of its samples, and batches of them that step together.
#pragma once

#include <functional>

#include "common/run/app.h"

namespace tercet {

// Samples in progress, which are its members. Every rank makes every call.
class Batch {
 public:
  using OnFailure = std::function<void(std::size_t member, const SharedError& error)>;

  virtual ~Batch() = default;

  // For a member's position, output and results. Only the batch steps it.
  [[nodiscard]] virtual Simulation& member(std::size_t index) = 0;

  // Steps all that have not failed, and reports each that fails now. For `run_ahead`, see
  // Simulation::step_and_run_ahead().
  virtual void step(bool run_ahead, const OnFailure& on_failure) = 0;
};

// The cases of an ensemble's samples, and whatever they share.
class SampleSet {
 public:
  virtual ~SampleSet() = default;

  // Adds the deck with these overrides. Returns its case, which lasts as long as the set, or null
  // if it could not share the mesh. Not collective.
  virtual Case* add(const std::optional<DeckText>& deck,
                    const std::vector<Override>& overrides) = 0;

  // Makes the choices that all samples share, after each one's Case::prepare(). Collective.
  virtual void align(const RunContext& /*run*/, Device& /*device*/) {}

  // Starts a sample for each of `runs`, from number `first` on: at most Facts::batch_width.
  // Collective.
  [[nodiscard]] virtual std::unique_ptr<Batch> start(std::size_t first,
                                                     std::span<const RunContext* const> runs,
                                                     Device& device) = 0;
};

}  // namespace tercet

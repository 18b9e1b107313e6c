// What an app gives an ensemble: the set of its samples, and batches of them that step together.
#pragma once

#include <functional>

#include "common/run/app.h"

namespace tercet {

// Samples in progress, which are its members. It ends when they have all ended or failed.
class Batch : public Stepping {
 public:
  struct Member {
    std::unique_ptr<Simulation> simulation;  // null if it could not start
    std::string failure;
  };
  std::vector<Member> members;
  Index steps_taken = 0;  // by all members

  [[nodiscard]] Position position() const override;
  [[nodiscard]] bool finished() const override;
  [[nodiscard]] bool is_next_step_silent() const override;
  void step() override { step_members(false); }
  void step_and_run_ahead() override { step_members(true); }
  void write_output() override;

  // The members that have not failed.
  [[nodiscard]] std::vector<Simulation*> running() const;

 protected:
  // By default they take turns.
  virtual void step_members(bool run_ahead);

  // Does each running member's part of a step. A SharedError ends only that member.
  void for_each_member(const std::function<void(Simulation&)>& take_step);
};

// The cases of an ensemble's samples, and whatever they share.
class SampleSet {
 public:
  virtual ~SampleSet() = default;

  // Makes the choices that all samples share, after each one's Case::prepare(). Collective.
  virtual void align(const RunContext& /*run*/, Device& /*device*/) {}

  // Starts a sample for each of `runs`, from number `first` on: at most Facts::batch_width.
  // Collective.
  [[nodiscard]] virtual std::unique_ptr<Batch> start(std::size_t first,
                                                     std::span<const RunContext* const> runs,
                                                     Device& device);

  std::vector<std::unique_ptr<Case>> cases;  // as the deck's own Case::sample() made them
};

}  // namespace tercet

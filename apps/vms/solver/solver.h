// The VMS scheme in time, for one sample or a batch of them.
#pragma once

#include <deque>

#include "apps/vms/solver/cycles.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"

namespace tercet::vms {

// Every call but the accessors is collective.
class Solver {
 public:
  // The samples share their part of the mesh and their time step. Only one can restart.
  Solver(std::vector<Sample> samples, Device& device, const Communicator& world,
         const ArrayReader* restart = nullptr);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  // With `run_ahead`, the next step's element pass is queued before the host reads this step's test
  // of the speeds. Then only the state is of this step, and the subscales and sums are not.
  void step(bool run_ahead = false);

  // After a step: the member's speed if it has passed half the sound speed for the first time.
  // Throws SharedError if the member has diverged or one of its formulas has failed, and goes on
  // without it.
  std::optional<double> check_speed(int member);

  void save(ArrayWriter& checkpoint) const;

  // Whether the checkpoint that it started from was stepped in another way.
  [[nodiscard]] bool has_changed_method() const { return has_changed_method_; }

  [[nodiscard]] bool finished() const;
  [[nodiscard]] bool ends_cycle(
      Index step) const;  // the run may finish there, so it must not run ahead

  [[nodiscard]] const Outlets& outlets() const { return outlets_; }
  [[nodiscard]] const Walls& walls(int member) const {
    return walls_[static_cast<std::size_t>(member)];
  }
  // Null unless the run is by cycles.
  [[nodiscard]] const Cycles* cycles(int member) const {
    return cycles_.empty() ? nullptr : &cycles_[static_cast<std::size_t>(member)];
  }
  [[nodiscard]] Index step_number() const { return step_; }
  [[nodiscard]] double time() const { return timeline_.time_at(step_); }
  // The state's pressures lack gravity . x. Outlets took it in the middle of the last step.
  [[nodiscard]] Point gravity(int member) const {
    const Problem& problem = sample(member).config.problem;
    return problem.fluid.gravity(problem.has_outlet() && step_ > 0 ? time() - 0.5 * timeline_.dt
                                                                   : time());
  }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] const Stepper& stepper() const { return *stepper_; }
  [[nodiscard]] const Sample& sample(int member) const {
    return samples_[static_cast<std::size_t>(member)];
  }

 private:
  enum class Health { calm, fast, diverged };

  void load(const ArrayReader& checkpoint);
  void find_inlets(int member);
  void raise_sound_speed();
  void load_level(const ArrayReader& checkpoint);
  void begin_next_step();
  void give_up(int member);

  std::vector<Sample> samples_;
  const Communicator& world_;
  std::unique_ptr<Stepper> stepper_;
  Outlets outlets_;
  Timeline timeline_;
  std::deque<Walls> walls_;
  std::vector<Cycles> cycles_;
  std::vector<Forcing> forcings_;
  std::vector<Health> health_;
  std::map<int, std::pair<Index, SharedError>> input_errors_;  // by member, with their steps
  Index step_ = 0;
  bool is_next_step_begun_ = false;
  bool has_changed_method_ = false;
  bool is_over_limit_ = false;
};

}  // namespace tercet::vms

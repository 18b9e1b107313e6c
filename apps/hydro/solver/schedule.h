// A schedule is one way of arranging a step's formulas into kernels. All give the same bits.
#pragma once

#include <memory>

#include "apps/hydro/solver/block.h"

namespace tercet::hydro {

class Schedule {
 public:
  virtual ~Schedule() = default;

  // A survey finds the time step limit of a state. Its first part reads neither halo nor ghosts,
  // and runs while they travel. The largest of the values that the second returns is 1/dt^2.
  virtual void begin_survey(const Fields& state) = 0;
  virtual const Buffer<double>& finish_survey(const Fields& state) = 0;

  // Steps a state that has just been surveyed. Its halo and ghosts are then out of date.
  virtual void advance(Fields& state, double dt, int first_axis) = 0;
};

// How many arrays each holds beside the state.
constexpr int fused_work_arrays = 4;
constexpr int staged_work_arrays = 7;

std::unique_ptr<Schedule> make_fused_schedule(Device& device, const Block& block);
std::unique_ptr<Schedule> make_staged_schedule(Device& device, const Block& block);

}  // namespace tercet::hydro

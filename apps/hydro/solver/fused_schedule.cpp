// The fused schedule: one pass over the state for the time step, and one for the whole step.
#include "apps/hydro/solver/march.h"
#include "apps/hydro/solver/schedule.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/hydro_step_limit.h"

namespace tercet::hydro {
namespace {

std::unique_ptr<March> fastest_march(Device& device, const Block& block, int first_axis) {
  return device.shape().shuffle_width > 0 ? make_warp_march(device, block, first_axis)
                                          : make_ring_march(device, block, first_axis);
}

class FusedSchedule final : public Schedule {
 public:
  FusedSchedule(Device& device, const Block& block)
      : device_(device),
        grid_(block.grid()),
        next_(block.make_fields(device)),
        x_first_(fastest_march(device, block, AXIS_X)),
        y_first_(fastest_march(device, block, AXIS_Y)),
        interior_(device, grow(block.cells(), -1)),
        rim_(device, subtract(block.cells(), grow(block.cells(), -1))),
        team_rates_(device, interior_.teams().count + rim_.teams().count) {}

  void begin_survey(const Fields& state) override { survey(interior_, 0, state); }

  const Buffer<double>& finish_survey(const Fields& state) override {
    survey(rim_, interior_.teams().count, state);
    return team_rates_;
  }

  void advance(Fields& state, double dt, int first_axis) override {
    (first_axis == AXIS_X ? x_first_ : y_first_)->step(state, dt, next_);
    std::swap(state, next_);
  }

 private:
  void survey(const Range& range, Index first_slot, const Fields& state) {
    launch<step_limit>(device_, range, grid_, state[density], state[energy], state[xvel],
                       state[yvel], device_.shape().many_lanes ? none_ : next_[density], first_slot,
                       team_rates_);
  }

  Device& device_;
  Grid grid_;
  Fields next_;  // with one lane, its density holds q/rho from a survey until the step
  Buffer<double> none_;
  std::unique_ptr<March> x_first_;
  std::unique_ptr<March> y_first_;
  Range interior_;
  Range rim_;
  Buffer<double> team_rates_;
};

}  // namespace

std::unique_ptr<Schedule> make_fused_schedule(Device& device, const Block& block) {
  return std::make_unique<FusedSchedule>(device, block);
}

}  // namespace tercet::hydro

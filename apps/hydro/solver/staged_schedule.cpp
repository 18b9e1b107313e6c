// The staged schedule: one kernel per classic stage, over whole arrays.
//
// Like the fused schedule it needs one halo exchange per step: each stage also runs on as much of
// the halo as later stages read.
#include <map>
#include <tuple>

#include "apps/hydro/solver/schedule.h"
#include "common/device/launch.h"
#include "modules/hydro_fields.h"
#include "modules/hydro_staged.h"

namespace tercet::hydro {
namespace {

constexpr Sweep lagrangian{AXIS_X, true};  // the Lagrangian stages are the same for any sweep

class StagedSchedule final : public Schedule {
 public:
  StagedSchedule(Device& device, const Block& block)
      : device_(device),
        block_(block),
        grid_(block.grid()),
        cells_(device, block.cells()),
        beyond_cells_(device,
                      subtract(intersect(grow(block.cells(), HALO_DEPTH), grow(block.mesh(), 1)),
                               block.cells())),
        team_rates_(device, cells_.teams().count) {
    for (Buffer<double>& array : work_) array = block.make_array(device);
    for (int stage = PREDICT; stage <= VELOCITY_UPDATE; ++stage) {
      for (const Sweep sweep : {lagrangian, {AXIS_X, false}, {AXIS_Y, true}, {AXIS_Y, false}}) {
        plan(stage, sweep);
      }
    }
  }

  void begin_survey(const Fields& state) override {
    launch<ideal_gas>(device_, cells_, grid_, state[density], state[energy], pressure());
  }

  const Buffer<double>& finish_survey(const Fields& state) override {
    launch<ideal_gas>(device_, beyond_cells_, grid_, state[density], state[energy], pressure());
    launch<viscosity>(device_, points(PREDICT), grid_, pressure(), state[xvel], state[yvel], q());
    launch<calc_dt>(device_, cells_, grid_, state[density], state[energy], state[xvel], state[yvel],
                    q(), team_rates_);
    return team_rates_;
  }

  void advance(Fields& state, double dt, int first_axis) override {
    move_with_the_flow(state, dt);
    for (const Sweep sweep : {Sweep{first_axis, true}, Sweep{1 - first_axis, false}}) {
      remap_cells(state, sweep);
      remap_momentum(state, sweep);
    }
  }

 private:
  struct StageRanges {
    Range points;
    Range ghosts;
  };

  // The work arrays. Those of one phase are free again in the next.
  Buffer<double>& volume_flux(int axis) { return work_[axis == AXIS_X ? 0 : 1]; }
  Buffer<double>& pressure() { return work_[2]; }
  Buffer<double>& q() { return work_[3]; }
  Buffer<double>& new_xvel() { return work_[4]; }
  Buffer<double>& new_yvel() { return work_[5]; }
  Buffer<double>& mass_flux() { return work_[2]; }
  Buffer<double>& energy_flux() { return work_[3]; }
  Buffer<double>& node_flux() { return work_[4]; }
  Buffer<double>& mass_before() { return work_[5]; }
  Buffer<double>& mass_after() { return work_[6]; }
  Buffer<double>& x_momentum_flux() { return work_[2]; }
  Buffer<double>& y_momentum_flux() { return work_[3]; }

  const Buffer<double>& flux_across(Sweep sweep) {
    return sweep.first ? volume_flux(1 - sweep.axis) : unused_;
  }

  void plan(int stage, Sweep sweep) {
    const Box box =
        is_empty(block_.cells()) ? Box{} : stage_box(stage, sweep, grid_, block_.cells());
    ranges_[{stage, sweep.axis, sweep.first}] = {
        Range(device_, box), Range(device_, block_.ghosts_of(stage_kind(stage, sweep), box))};
  }

  [[nodiscard]] const StageRanges& ranges(int stage, Sweep sweep) const {
    return ranges_.at({stage, sweep.axis, sweep.first});
  }

  [[nodiscard]] const Range& points(int stage, Sweep sweep = lagrangian) const {
    return ranges(stage, sweep).points;
  }

  void reflect(Buffer<double>& field, int kind, int stage, Sweep sweep = lagrangian) {
    launch<reflect_walls>(device_, ranges(stage, sweep).ghosts, grid_, kind, field);
  }

  void move_with_the_flow(Fields& state, double dt) {
    launch<pdv_predict>(device_, points(PREDICT), grid_, dt, state[density], state[xvel],
                        state[yvel], q(), pressure());
    reflect(pressure(), CELL_FIELD, PREDICT);

    launch<accelerate>(device_, points(ACCELERATE), grid_, dt, state[density], state[xvel],
                       state[yvel], pressure(), new_xvel(), new_yvel());
    reflect(new_xvel(), X_VELOCITY, ACCELERATE);
    reflect(new_yvel(), Y_VELOCITY, ACCELERATE);

    launch<flux_calc>(device_, points(X_VOLUME_FLUX), grid_, AXIS_X, dt, state[xvel], new_xvel(),
                      volume_flux(AXIS_X));
    launch<flux_calc>(device_, points(Y_VOLUME_FLUX), grid_, AXIS_Y, dt, state[yvel], new_yvel(),
                      volume_flux(AXIS_Y));
    reflect(volume_flux(AXIS_X), X_FLUX, X_VOLUME_FLUX);
    reflect(volume_flux(AXIS_Y), Y_FLUX, Y_VOLUME_FLUX);
    std::swap(state[xvel], new_xvel());
    std::swap(state[yvel], new_yvel());

    launch<pdv_correct>(device_, points(CORRECT), grid_, pressure(), volume_flux(AXIS_X),
                        volume_flux(AXIS_Y), state[density], state[energy]);
    reflect(state[density], CELL_FIELD, CORRECT);
    reflect(state[energy], CELL_FIELD, CORRECT);
  }

  void remap_cells(Fields& state, Sweep sweep) {
    launch<advec_cell_flux>(device_, points(CELL_FLUX, sweep), grid_, sweep.axis, sweep.first,
                            volume_flux(sweep.axis), flux_across(sweep), state[density],
                            state[energy], mass_flux(), energy_flux());
    reflect(mass_flux(), stage_kind(CELL_FLUX, sweep), CELL_FLUX, sweep);

    launch<advec_cell_update>(device_, points(CELL_UPDATE, sweep), grid_, sweep.axis, sweep.first,
                              volume_flux(sweep.axis), flux_across(sweep), mass_flux(),
                              energy_flux(), state[density], state[energy]);
    reflect(state[density], CELL_FIELD, CELL_UPDATE, sweep);
    if (sweep.first) reflect(state[energy], CELL_FIELD, CELL_UPDATE, sweep);
  }

  void remap_momentum(Fields& state, Sweep sweep) {
    launch<advec_mom_mass>(device_, points(NODE_MASS, sweep), grid_, sweep.axis, sweep.first,
                           flux_across(sweep), state[density], mass_flux(), node_flux(),
                           mass_before(), mass_after());
    launch<advec_mom_flux>(device_, points(MOMENTUM_FLUX, sweep), grid_, sweep.axis, node_flux(),
                           mass_before(), state[xvel], state[yvel], x_momentum_flux(),
                           y_momentum_flux());
    launch<advec_mom_update>(device_, points(VELOCITY_UPDATE, sweep), grid_, sweep.axis,
                             mass_before(), mass_after(), x_momentum_flux(), y_momentum_flux(),
                             state[xvel], state[yvel]);
    if (!sweep.first) return;
    reflect(state[xvel], X_VELOCITY, VELOCITY_UPDATE, sweep);
    reflect(state[yvel], Y_VELOCITY, VELOCITY_UPDATE, sweep);
  }

  Device& device_;
  const Block& block_;
  Grid grid_;
  std::array<Buffer<double>, staged_work_arrays> work_;
  Buffer<double> unused_;
  std::map<std::tuple<int, int, bool>, StageRanges> ranges_;
  Range cells_;
  Range beyond_cells_;
  Buffer<double> team_rates_;
};

}  // namespace

std::unique_ptr<Schedule> make_staged_schedule(Device& device, const Block& block) {
  return std::make_unique<StagedSchedule>(device, block);
}

}  // namespace tercet::hydro

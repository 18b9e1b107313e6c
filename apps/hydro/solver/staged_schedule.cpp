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

template <class T>
class StagedSchedule final : public Schedule<T> {
 public:
  StagedSchedule(Device& device, const Block& block)
      : device_(device),
        block_(block),
        grid_(block.grid()),
        cells_(device, block.cells()),
        with_neighbours_(device, grow(block.cells(), 1)),
        team_rates_(device, cells_.teams().count) {
    for (Buffer<T>& array : work_) array = Buffer<T>(device, block.array_size());
    for (int stage = PREDICT; stage <= VELOCITY_UPDATE; ++stage) {
      for (const Sweep sweep : {lagrangian, {AXIS_X, false}, {AXIS_Y, true}, {AXIS_Y, false}}) {
        plan(stage, sweep);
      }
    }
  }

  const Buffer<double>& advance(Fields<T>& state, const Factors& factors, int first_axis,
                                const Send<T>& send) override {
    move_with_the_flow(state, factors);
    for (const Sweep sweep : {Sweep{first_axis, true}, Sweep{1 - first_axis, false}}) {
      remap_cells(state, sweep);
      remap_momentum(state, sweep);
    }
    launch<ideal_gas, T>(device_, with_neighbours_, grid_, state[density], state[energy], heat());
    launch<viscosity, T>(device_, cells_, grid_, factors, heat(), state[xvel], state[yvel],
                         state[viscosity_per_density]);
    send(state);
    launch<calc_dt, T>(device_, cells_, grid_, factors, arrays_of<OldStateOf<T>>(state),
                       team_rates_);
    return team_rates_;
  }

 private:
  struct StageRanges {
    Range points;
    Range ghosts;
  };

  // The work arrays. Those of one phase are free again in the next.
  Buffer<T>& volume_flux(int axis) { return work_[axis == AXIS_X ? 0 : 1]; }
  Buffer<T>& mass() { return work_[2]; }
  Buffer<T>& node_mass() { return work_[3]; }
  Buffer<T>& pressure() { return work_[4]; }
  Buffer<T>& new_xvel() { return work_[5]; }
  Buffer<T>& new_yvel() { return work_[6]; }
  Buffer<T>& mass_flux() { return work_[4]; }
  Buffer<T>& energy_flux() { return work_[5]; }
  Buffer<T>& node_flux() { return work_[5]; }
  Buffer<T>& x_momentum_flux() { return work_[6]; }
  Buffer<T>& heat() { return work_[4]; }

  // An array that only the first sweep uses.
  Buffer<T>& in_first(Sweep sweep, Buffer<T>& array) { return sweep.first ? array : unused_; }
  Buffer<T>& flux_across(Sweep sweep) { return in_first(sweep, volume_flux(1 - sweep.axis)); }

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

  void reflect(Buffer<T>& field, int kind, int stage, Sweep sweep = lagrangian) {
    launch<reflect_walls, T>(device_, ranges(stage, sweep).ghosts, grid_, kind, field);
  }

  void move_with_the_flow(Fields<T>& state, const Factors& factors) {
    launch<pdv_predict, T>(device_, points(PREDICT), grid_, factors,
                           arrays_of<OldStateOf<T>>(state), pressure());
    reflect(pressure(), CELL_FIELD, PREDICT);

    launch<accelerate, T>(device_, points(ACCELERATE), grid_, factors, state[density], state[xvel],
                          state[yvel], pressure(), node_mass(), new_xvel(), new_yvel());
    reflect(new_xvel(), X_VELOCITY, ACCELERATE);
    reflect(new_yvel(), Y_VELOCITY, ACCELERATE);

    launch<flux_calc, T>(device_, points(X_VOLUME_FLUX), grid_, factors, AXIS_X, state[xvel],
                         new_xvel(), volume_flux(AXIS_X));
    launch<flux_calc, T>(device_, points(Y_VOLUME_FLUX), grid_, factors, AXIS_Y, state[yvel],
                         new_yvel(), volume_flux(AXIS_Y));
    reflect(volume_flux(AXIS_X), X_FLUX, X_VOLUME_FLUX);
    reflect(volume_flux(AXIS_Y), Y_FLUX, Y_VOLUME_FLUX);
    std::swap(state[xvel], new_xvel());
    std::swap(state[yvel], new_yvel());

    std::swap(state[density], mass());
    launch<pdv_correct, T>(device_, points(CORRECT), grid_, pressure(), volume_flux(AXIS_X),
                           volume_flux(AXIS_Y), mass(), state[density], state[energy]);
    reflect(state[density], CELL_FIELD, CORRECT);
    reflect(state[energy], CELL_FIELD, CORRECT);
  }

  void remap_cells(Fields<T>& state, Sweep sweep) {
    launch<advec_cell_flux, T>(device_, points(CELL_FLUX, sweep), grid_, sweep.axis, sweep.first,
                               volume_flux(sweep.axis), flux_across(sweep), mass(), state[density],
                               state[energy], mass_flux(), energy_flux());
    reflect(mass_flux(), stage_kind(CELL_FLUX, sweep), CELL_FLUX, sweep);

    launch<advec_cell_update, T>(device_, points(CELL_UPDATE, sweep), grid_, sweep.axis,
                                 sweep.first, flux_across(sweep), mass_flux(), energy_flux(),
                                 mass(), state[energy], in_first(sweep, state[density]));
    if (!sweep.first) std::swap(state[density], mass());
    reflect(state[density], CELL_FIELD, CELL_UPDATE, sweep);
    reflect(state[energy], CELL_FIELD, CELL_UPDATE, sweep);
  }

  void remap_momentum(Fields<T>& state, Sweep sweep) {
    Buffer<T>& y_momentum_flux = volume_flux(sweep.axis);  // which is not read again
    launch<advec_mom_mass, T>(device_, points(NODE_MASS, sweep), grid_, sweep.axis, sweep.first,
                              flux_across(sweep), state[density], mass_flux(), node_mass());
    launch<advec_mom_flux, T>(device_, points(MOMENTUM_FLUX, sweep), grid_, sweep.axis, mass_flux(),
                              node_mass(), state[xvel], state[yvel], node_flux(), x_momentum_flux(),
                              y_momentum_flux);
    launch<advec_mom_update, T>(device_, points(VELOCITY_UPDATE, sweep), grid_, sweep.axis,
                                node_flux(), x_momentum_flux(), y_momentum_flux, node_mass(),
                                state[xvel], state[yvel]);
    if (!sweep.first) return;
    reflect(state[xvel], X_VELOCITY, VELOCITY_UPDATE, sweep);
    reflect(state[yvel], Y_VELOCITY, VELOCITY_UPDATE, sweep);
  }

  Device& device_;
  const Block& block_;
  Grid grid_;
  std::array<Buffer<T>, staged_work_arrays> work_;
  Buffer<T> unused_;
  std::map<std::tuple<int, int, bool>, StageRanges> ranges_;
  Range cells_;
  Range with_neighbours_;
  Buffer<double> team_rates_;
};

}  // namespace

template <class T>
std::unique_ptr<Schedule<T>> make_staged_schedule(Device& device, const Block& block) {
  return std::make_unique<StagedSchedule<T>>(device, block);
}
template std::unique_ptr<Schedule<double>> make_staged_schedule(Device&, const Block&);
template std::unique_ptr<Schedule<float>> make_staged_schedule(Device&, const Block&);

}  // namespace tercet::hydro

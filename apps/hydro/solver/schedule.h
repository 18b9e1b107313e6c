// A schedule is one way of arranging a step's formulas into kernels. All give the same bits.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "apps/hydro/solver/block.h"
#include "common/device/buffer.h"

namespace tercet::hydro {

template <class T>  // double or float, here and below
using Fields = std::array<Buffer<T>, field_count>;

template <class T>
Fields<T> make_fields(Device& device, const Block& block) {
  Fields<T> fields;
  for (Buffer<T>& field : fields) field = Buffer<T>(device, block.array_size());
  return fields;
}

// As a kernel's OldState or NewState.
template <class Arrays, class T>
Arrays arrays_of(Fields<T>& state) {
  return {state[density], state[energy], state[xvel], state[yvel], state[viscosity_per_density]};
}

// Is given the new state once the points that other ranks need are queued.
template <class T>
using Send = std::function<void(Fields<T>&)>;

template <class T>
class Schedule {
 public:
  virtual ~Schedule() = default;

  // Steps a state, whose halo and the ghosts of whose density are then out of date. Returns the new
  // state's largest squared_step_rate(), for each team.
  virtual const Buffer<double>& advance(Fields<T>& state, const Factors& factors, int first_axis,
                                        const Send<T>& send) = 0;
};

// How many arrays each holds beside the state.
constexpr int fused_work_arrays = field_count;
constexpr int staged_work_arrays = 7;

template <class T>
std::unique_ptr<Schedule<T>> make_staged_schedule(Device& device, const Block& block);

}  // namespace tercet::hydro

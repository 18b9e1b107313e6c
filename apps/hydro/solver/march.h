// The fused schedule: a whole step in one kernel, whose teams march up strips of the block.
#pragma once

#include <utility>

#include "apps/hydro/solver/schedule.h"
#include "common/device/range.h"

namespace tercet::hydro {

template <class T>
class March : public Schedule<T> {
 public:
  const Buffer<double>& advance(Fields<T>& state, const Factors& factors, int first_axis) final {
    Buffer<double>& rates = team_rates_[static_cast<std::size_t>(first_axis)];
    march(ranges_[static_cast<std::size_t>(first_axis)], first_axis, factors, state, next_, rates);
    std::swap(state, next_);
    return rates;
  }

 protected:
  March(Device& device, const Block& block) : next_(make_fields<T>(device, block)) {}

  // Gives the tiles of the step that sweeps along this axis first.
  void set_range(Device& device, int first_axis, Range range) {
    team_rates_[static_cast<std::size_t>(first_axis)] = Buffer<double>(device, range.teams().count);
    ranges_[static_cast<std::size_t>(first_axis)] = std::move(range);
  }

 private:
  virtual void march(const Range& range, int first_axis, const Factors& factors, Fields<T>& state,
                     Fields<T>& next, Buffer<double>& team_rates) = 0;

  Fields<T> next_;
  std::array<Range, 2> ranges_;
  std::array<Buffer<double>, 2> team_rates_;
};

// How many bands to cut the strips into. Each band repeats some rows of its neighbours' work, and
// the teams run in waves of `slots`.
int band_count(int rows, Index strips, Index slots, Index longest_band);

}  // namespace tercet::hydro

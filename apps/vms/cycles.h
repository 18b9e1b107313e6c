// One lane's means over each cycle of a periodic flow, and how much they still change.
#pragma once

#include "apps/vms/outlets.h"
#include "apps/vms/walls.h"

namespace tercet::vms {

class Cycles {
 public:
  struct Cycle {
    double duration = 0;
    WallShear shear;         // the mean
    Outlets::State outlets;  // at its end
  };

  // The arguments must outlive it.
  Cycles(const Problem& problem, const Walls& walls, Outlets& outlets, int lane);

  // After a node pass, and before the next element pass.
  void add_step(double dt) {
    walls_.add_to(shear_sums_, dt);
    duration_ += dt;
  }

  // A cycle that a restart joined part of the way through does not count. Collective.
  void end_cycle(double dt);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double change() const { return change_; }
  [[nodiscard]] bool has_settled() const {
    return count_ > 1 && change_ < problem_.time.cycle_tolerance;
  }

  // The last whole cycle, or the first so far.
  [[nodiscard]] Cycle latest() const { return count_ > 0 ? last_ : so_far(); }

  // Both are collective. After a checkpoint without cycles, the count begins.
  void save(ArrayWriter& checkpoint) const;
  void load(const ArrayReader& checkpoint);

 private:
  [[nodiscard]] Cycle so_far() const;

  const Problem& problem_;
  const Walls& walls_;
  Outlets& outlets_;
  int lane_;
  Buffer<double> shear_sums_;
  double duration_ = 0;
  Index count_ = 0;
  double change_ = 1;
  Cycle last_;
};

}  // namespace tercet::vms

// One member's means over each cycle of a periodic flow, and how much they still change.
#pragma once

#include "apps/vms/solver/outlets.h"
#include "apps/vms/solver/walls.h"

namespace tercet::vms {

class Cycles {
 public:
  struct Cycle {
    double duration = 0;
    WallShear shear;         // the mean
    Outlets::State outlets;  // at its end
  };

  // The arguments must outlive it.
  Cycles(const Problem& problem, const Walls& walls, Outlets& outlets, int member);

  // After a node pass, and before the next element pass.
  void add_step(double dt) {
    walls_.add_to(shear_sums_, dt);
    duration_ += dt;
  }

  // A cycle that a restart joined part of the way through does not count, and one that began in the
  // ramp cannot settle. Collective.
  void end_cycle(double dt, double time_since_ramp);

  // After a change of the method, which the next cycle must show.
  void unsettle() { has_settled_ = false; }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double change() const { return change_; }
  [[nodiscard]] bool has_settled() const { return has_settled_; }

  // The last whole cycle, or else what there is of one.
  [[nodiscard]] Cycle latest() const { return count_ > 0 || duration_ == 0 ? last_ : so_far(); }

  // Both are collective. After a checkpoint without cycles, the count begins.
  void save(ArrayWriter& checkpoint) const;
  void load(const ArrayReader& checkpoint, bool begins_afresh);

 private:
  [[nodiscard]] Cycle so_far() const;

  const Problem& problem_;
  const Walls& walls_;
  Outlets& outlets_;
  int member_;
  Buffer<double> shear_sums_;
  double duration_ = 0;
  Index count_ = 0;
  double change_ = 1;
  bool has_settled_ = false;  // since any restart, which may have changed the deck
  Cycle last_;
};

}  // namespace tercet::vms

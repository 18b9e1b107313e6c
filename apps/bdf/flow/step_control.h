// When a run ends, and how large its steps are. Every call of the class is collective.
#pragma once

#include "apps/bdf/flow/coefficients.h"
#include "apps/bdf/flow/sentinels.h"
#include "apps/bdf/flow/state.h"
#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

bool is_finished(const Timing& timing, const Clock& clock);

// From 0 to 1, by whichever limit is nearer.
double fraction_done(const Timing& timing, const Clock& clock);

class StepControl {
 public:
  // The arguments must outlive it.
  StepControl(const Flow& flow, const RankMesh& mesh, Space& space, const Geometry& geometry,
              State& state);

  // Whether the steps follow an estimate of their error.
  static bool estimates(const Timing& timing) { return !timing.dt && timing.tolerance != 0.0; }

  // The order of the extrapolation. At the order of BDF1 or BDF2, every advected wave would grow.
  [[nodiscard]] int explicit_order() const {
    return std::min(timing_.order + (timing_.dt ? 0 : 1), highest_order);
  }

  // `rate` is the CFL number of a unit step now. Throws SharedError if the flow has run away.
  double begin_step(double rate);

  // Judges the step by how far its solution lies from the extrapolation, or undoes it. Fields
  // smaller than `noise` do not count. `lag` is a further error, which only a shorter step cures.
  bool accepts_step(const Coefficients& extrapolation, FieldSizes noise, double lag);

 private:
  // What a step overwrites.
  struct Saved {
    Field q2, terms2;
  };

  [[nodiscard]] double fixed_step(double dt, double rate) const;
  [[nodiscard]] double fitted_to_end(double dt) const;
  [[nodiscard]] double resolution() const;
  [[nodiscard]] double shortest_useful_step() const;

  // As a share of the fields' sizes, which it brings up to date.
  double distance_from(const Coefficients& extrapolation, FieldSizes noise, FieldSizes& sizes);
  void undo_step();

  const Timing& timing_;
  Space& space_;
  State& state_;
  double cfl_, longest_, tolerance_, buoyancy_per_spacing_;
  std::optional<Sentinels> sentinels_;
  std::array<Saved, 2> saved_;  // of the velocity and the scalar
  Clock saved_clock_;
  double stable_ = 0;  // the longest that this step could have been
};

}  // namespace tercet::bdf

// The hydro state in time: the choice of each step, and the totals. Every rank makes every call.
#pragma once

#include <memory>

#include "apps/hydro/solver/checkpoint.h"
#include "apps/hydro/solver/flow.h"

namespace tercet::hydro {

struct Totals {
  double volume = 0;
  double mass = 0;
  double pressure = 0;  // the mean
  double internal_energy = 0;
  double kinetic_energy = 0;
};

class Solver {
 public:
  // Paints the initial state, or takes that of a checkpoint.
  Solver(Problem problem, Method method, Device& device, const Communicator& world,
         const ArrayReader* restart = nullptr);

  // Throws SharedError, naming the step and the cell, if the time step collapses or the new state
  // is unphysical.
  void step();

  [[nodiscard]] bool finished() const;
  [[nodiscard]] int step_number() const { return step_; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] double last_dt() const { return dt_; }
  [[nodiscard]] const Block& block() const { return block_; }

  [[nodiscard]] const Flow& state() const { return *flow_; }

  [[nodiscard]] Totals totals();

  // The change since step 0, as a fraction.
  [[nodiscard]] double mass_drift(const Totals& now) const { return now.mass / first_mass_ - 1; }
  [[nodiscard]] double energy_drift(const Totals& now) const;

  void save(ArrayWriter& checkpoint) const;

 private:
  void load(const ArrayReader& checkpoint);
  void set_stable_dt(double allowed);
  [[nodiscard]] double next_dt() const;
  [[noreturn]] void fail(int step, const std::string& cause) const;

  Problem problem_;
  const Communicator& world_;
  Block block_;
  std::unique_ptr<Flow> flow_;

  int step_ = 0;
  double time_ = 0;
  double dt_;
  double least_dt_ = 0;
  double first_mass_ = 0, first_energy_ = 0;
  double stable_dt_ = 0;  // the longest step that the current state allows
};

}  // namespace tercet::hydro

// The hydro state on a device, and its step. Every rank makes every call.
#pragma once

#include <memory>
#include <vector>

#include "apps/hydro/solver/block.h"
#include "apps/hydro/solver/checkpoint.h"
#include "apps/hydro/solver/schedule.h"
#include "common/device/range.h"
#include "common/reduce/reducer.h"

namespace tercet::hydro {

struct Totals {
  double volume = 0;
  double mass = 0;
  double pressure = 0;  // the mean
  double internal_energy = 0;
  double kinetic_energy = 0;
};

// Whether a state selects any cell of the mesh, or of the ring of cells round it.
bool paints_anything(const Problem& problem, int number);

class Solver {
 public:
  // Paints the initial state, or takes that of a checkpoint.
  Solver(Problem problem, Kernels kernels, Device& device, const Communicator& world,
         const ArrayReader* restart = nullptr);

  // The device memory that a solver for this block takes.
  static double memory_bytes(const Block& block, Kernels kernels);

  // Throws SharedError, naming the step and the cell, if the time step collapses or the new state
  // is unphysical.
  void step();

  [[nodiscard]] bool finished() const;
  [[nodiscard]] int step_number() const { return step_; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] double last_dt() const { return dt_; }
  [[nodiscard]] const Block& block() const { return block_; }

  // The halo is always up to date, as are the ghosts of density and energy.
  [[nodiscard]] const Fields& state() const { return state_; }

  [[nodiscard]] Totals totals();

  // The change since step 0, as a fraction.
  [[nodiscard]] double mass_drift(const Totals& now) const { return now.mass / first_mass_ - 1; }
  [[nodiscard]] double energy_drift(const Totals& now) const;

  void save(ArrayWriter& checkpoint) const;

 private:
  void rehearse();
  void paint();
  void load(const ArrayReader& checkpoint);
  void survey();
  [[nodiscard]] double stable_dt() const;
  [[nodiscard]] double next_dt() const;
  [[noreturn]] void fail(int step, const std::string& cause) const;

  Problem problem_;
  Device& device_;
  const Communicator& world_;
  Block block_;
  Reducer reducer_;
  Fields state_;
  std::unique_ptr<Schedule> schedule_;
  std::unique_ptr<HaloExchange> halo_;
  Range ghosts_;
  Range summed_cells_;
  Buffer<double> column_sums_;

  int step_ = 0;
  double time_ = 0;
  double dt_;
  double least_dt_ = 0;
  double first_mass_ = 0, first_energy_ = 0;
  double squared_rate_ = 0;  // the largest 1/dt^2 that a cell of the current state allows
};

}  // namespace tercet::hydro

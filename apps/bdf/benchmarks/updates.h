// Launching the BDF and EXT updates one at a time, as their benchmark defines them.
#pragma once

#include "apps/bdf/flow/coefficients.h"
#include "apps/bdf/flow/history.h"

namespace tercet::bdf {

// Each component has `points` values, padded to whole Packs, and they lie `stride` apart.
class Updates {
 public:
  Updates(Device& device, Precision precision, Index points, Index stride);

  // On entry `load` is the explicit term. It joins the history, and is replaced by its
  // extrapolation times the density.
  void ext(const Coefficients& step, double density, History& history, Reals& load);

  // Adds the old levels' part of the time derivative to `load`.
  void bdf(const Coefficients& step, double density, const Reals& mass, const History& history,
           Reals& load);

  // The solver's kernel for both. The arrays must be padded to whole teams.
  static constexpr int team_values = 1024;
  void fused(const Coefficients& step, double density, const Reals& mass, History& history,
             Reals& load);

  // The same reads and writes with next to no arithmetic, to compare speeds with.
  void ext_traffic(History& history, Reals& load);
  void bdf_traffic(int order, const Reals& mass, const History& history, Reals& load);

 private:
  Device& device_;
  int width_;
  Index packs_;
  Index stride_;
  Teams teams_;
};

}  // namespace tercet::bdf

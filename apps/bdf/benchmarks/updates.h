// Launching the BDF and EXT updates one at a time, as their benchmark defines them.
#pragma once

#include "apps/bdf/flow/coefficients.h"
#include "apps/bdf/flow/history.h"

namespace tercet::bdf {

// Each component has `points` values, padded to whole Packs, and they lie `stride` apart.
template <class Real>
class Updates {
 public:
  Updates(Device& device, Index points, Index stride);

  // On entry `load` is the explicit term. It joins the history, and is replaced by its
  // extrapolation times the density.
  void ext(const Coefficients& step, double density, History<Real>& history, Buffer<Real>& load);

  // Adds the old levels' part of the time derivative to `load`.
  void bdf(const Coefficients& step, double density, const Buffer<Real>& mass,
           const History<Real>& history, Buffer<Real>& load);

  // The same reads and writes with next to no arithmetic, to compare speeds with.
  void ext_traffic(History<Real>& history, Buffer<Real>& load);
  void bdf_traffic(int order, const Buffer<Real>& mass, const History<Real>& history,
                   Buffer<Real>& load);

 private:
  Device& device_;
  Index packs_;
  Index stride_;
  Teams teams_;
};

}  // namespace tercet::bdf

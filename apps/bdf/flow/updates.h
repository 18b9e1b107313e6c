// Launching the BDF and EXT updates, for the flow solver and the benchmark alike.
#pragma once

#include "apps/bdf/flow/coefficients.h"
#include "common/base/arithmetic.h"
#include "common/device/buffer.h"

namespace tercet::bdf {

// An odd number of cache lines between components keeps them out of each other's cache sets.
inline Index padded_stride(Index points) {
  constexpr Index page = 512, offset = 9 * 8;
  return round_up(points, page) + offset;
}

// What one equation remembers from step to step. All arrays have the same shape.
template <class Real>
struct History {
  int components = 0;           // 3 for the velocity, 1 for the scalar
  Buffer<Real> q, q1, q2;       // the field now, and one and two steps ago
  Buffer<Real> terms1, terms2;  // the explicit term one and two steps ago, without the density

  History() = default;
  History(Device& device, int component_count, Index stride) : components(component_count) {
    for (Buffer<Real>* array : {&q, &q1, &q2, &terms1, &terms2}) {
      *array = Buffer<Real>(device, components * stride);
    }
  }
};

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
  // Below order 3 the oldest level is not read, and must not count as traffic.
  const Buffer<Real>& oldest(const History<Real>& history, int order) const {
    return order == 3 ? history.q2 : none_;
  }

  Device& device_;
  Index packs_;
  Index stride_;
  Teams teams_;
  Buffer<Real> none_;
};

}  // namespace tercet::bdf

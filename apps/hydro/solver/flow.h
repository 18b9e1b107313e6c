// A rank's part of the state, on a device and in a Frame of its own. All that passes in or out is
// in doubles, and in the deck's axes and units.
#pragma once

#include <memory>
#include <span>

#include "apps/hydro/solver/block.h"
#include "common/base/communicator.h"
#include "common/device/device.h"

namespace tercet::hydro {

// How a problem is computed.
struct Method {
  Kernels kernels = Kernels::fused;
  Precision precision = Precision::in_double;
};

// Sums over all cells, per cell volume.
struct CellSums {
  double mass, internal_energy, kinetic_energy;
};

class Flow {
 public:
  virtual ~Flow() = default;

  // Copy the points of a box, row by row. One point beyond the block can be read too.
  virtual void read(Field field, Box box, std::span<double> values) const = 0;
  virtual void write(Field field, Box box, std::span<const double> values) = 0;

  // The calls below are collective. These two return the longest step that the state then allows,
  // which is 0 if it is unphysical. A state that was painted or written needs a survey before a
  // step.
  virtual double survey() = 0;
  virtual double advance(double dt, int first_axis) = 0;

  virtual CellSums sums() = 0;
};

// Paints the problem's first state. Not collective.
std::unique_ptr<Flow> make_flow(const Problem& problem, Method method, Device& device,
                                const Communicator& world);

// The device memory that it takes.
double flow_bytes(const Problem& problem, Method method, int rank, int ranks);

}  // namespace tercet::hydro

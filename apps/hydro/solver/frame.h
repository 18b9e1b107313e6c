// The axes, units and precision in which a device holds a problem. Nothing outside a Flow sees
// them.
#pragma once

#include <cstddef>

#include "apps/hydro/deck/config.h"
#include "common/base/types.h"
#include "common/device/module.h"

namespace tercet::hydro {

// The state. Its order numbers the fields in the checksum. The last, q/rho, follows from the
// others.
enum Field : std::size_t { density, energy, xvel, yvel, viscosity_per_density, field_count };

// By default, the deck's own.
struct Frame {
  Precision precision = Precision::in_double;
  bool is_turned = false;  // whether x and y are swapped
  // Each is a power of two, so that converting rounds nothing.
  double length_unit = 1, density_unit = 1, speed_unit = 1;

  [[nodiscard]] int value_bytes() const { return precision == Precision::in_single ? 4 : 8; }
  [[nodiscard]] double time_unit() const { return length_unit / speed_unit; }
  [[nodiscard]] double unit_of(Field field) const;

  // Each of these is its own inverse.
  [[nodiscard]] Box turned(Box box) const;
  [[nodiscard]] Field turned(Field field) const;
  [[nodiscard]] int turned_axis(int axis) const { return is_turned ? 1 - axis : axis; }
};

// It depends on the whole problem alone, so that no backend or rank count changes a bit.
Frame frame_for(const Problem& problem, Precision precision);

}  // namespace tercet::hydro

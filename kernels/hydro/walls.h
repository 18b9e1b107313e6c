// How each kind of field continues past a wall.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/hydro/types.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Whether the field has a point on the walls that close `axis`.
TERCET_INLINE bool on_walls(int kind, int axis) {
  return kind == X_VELOCITY || kind == Y_VELOCITY || kind == (axis == AXIS_X ? X_FLUX : Y_FLUX);
}

// The number of real points along an axis of `cells` cells.
TERCET_INLINE int real_points(int kind, int axis, int cells) {
  return on_walls(kind, axis) ? cells + 1 : cells;
}

// A negative index reflected about -gap/2. Written with a conditional negation, this would compile
// to an absolute value, which Oclgrind 21.10 cannot run.
TERCET_INLINE int mirrored_above_zero(int index, int gap) {
  return index - smaller(2 * index + gap, 0);
}

// The real point that point `index` copies, which is itself unless it is a ghost.
//
// Cell fields and fields with a point on the wall are mirrored in it. A flux that runs along the
// wall is not: CloverLeaf mirrors it in the middle of the first row. With two cells, that rule
// leads to a ghost of the other wall, hence the last reflection.
TERCET_INLINE int ghost_source(int kind, int axis, int cells, int index) {
  const int last = real_points(kind, axis, cells) - 1;
  const int gap = kind == CELL_FIELD ? 1 : 0;
  const int above_low_wall = mirrored_above_zero(index, gap);
  return mirrored_above_zero(last - mirrored_above_zero(last - above_low_wall, gap), gap);
}

// A ghost of a velocity or flux that points through the wall has the opposite sign.
TERCET_INLINE Real ghost_sign(int kind, int axis) {
  const bool normal =
      axis == AXIS_X ? kind == X_VELOCITY || kind == X_FLUX : kind == Y_VELOCITY || kind == Y_FLUX;
  return normal ? -1 : 1;
}

TERCET_KERNELS_END

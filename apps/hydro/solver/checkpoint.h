// The hydro state in a checkpoint.
#pragma once

#include "apps/hydro/solver/block.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"

namespace tercet::hydro {

// Both are collective. Loading leaves the halo and ghosts as they were.
void save_state(ArrayWriter& checkpoint, const Block& block, const Fields& state);
void load_state(const ArrayReader& checkpoint, const Block& block, Fields& state);

}  // namespace tercet::hydro

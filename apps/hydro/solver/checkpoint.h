// The hydro state in a checkpoint.
#pragma once

#include "apps/hydro/solver/flow.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"

namespace tercet::hydro {

// Both are collective. The arrays are doubles in the deck's units, whatever the precision of the
// run.
void save_state(ArrayWriter& checkpoint, const Block& block, const Flow& state);
void load_state(const ArrayReader& checkpoint, const Block& block, Flow& state);

}  // namespace tercet::hydro

// The hydro state as arrays of the whole mesh, for checkpoints and field files.
#pragma once

#include "apps/hydro/block.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::hydro {

// Both are collective. Loading leaves the halo and ghosts as they were.
void save_state(ArrayWriter& checkpoint, const Block& block, const Fields& state);
void load_state(const ArrayReader& checkpoint, const Block& block, Fields& state);

FieldMesh field_mesh_of(const Block& block);
std::vector<FieldSource> field_sources(const Block& block, const Fields& state);

}  // namespace tercet::hydro

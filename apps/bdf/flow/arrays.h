// The flow as arrays of the whole mesh, for checkpoints and field files. Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::bdf {

void save_state(ArrayWriter& checkpoint, Solver& solver);
void load_state(const ArrayReader& checkpoint, Solver& solver);

// Each element keeps its own points, and is split into degree^3 linear cells.
FieldMesh field_mesh_of(const Space& space);
std::vector<FieldSource> field_sources(Solver& solver);

}  // namespace tercet::bdf

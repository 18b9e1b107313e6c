// The VMS state as arrays of the whole mesh, for checkpoints and field files.
#pragma once

#include "apps/vms/diagnostics.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::vms {

// Of a single run. Both are collective.
void save_arrays(ArrayWriter& checkpoint, const TetPart& part, const Stepper& stepper);
void load_arrays(const ArrayReader& checkpoint, const TetPart& part, Stepper& stepper);

// Adds to every pressure of a single run.
void shift_pressures(Stepper& stepper, double shift);

FieldMesh field_mesh_of(const TetPart& part);
std::vector<FieldSource> field_sources(const Solver& solver, int lane, Diagnostics& diagnostics);

}  // namespace tercet::vms

// The VMS state in a checkpoint, as arrays of the whole mesh.
#pragma once

#include "apps/vms/passes/stepper.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::vms {

// The part with all of its nodes, those that another rank owns too.
FieldMesh mesh_with_copies(const TetPart& part);

// Of a single run. Both are collective.
void save_arrays(ArrayWriter& checkpoint, const Stepper& stepper);
void load_arrays(const ArrayReader& checkpoint, Stepper& stepper);

// Adds shift + gradient . x to every pressure of a single run.
void shift_pressures(Stepper& stepper, double shift, Point gradient = {});

}  // namespace tercet::vms

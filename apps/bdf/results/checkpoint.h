// The flow in a checkpoint. Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"

namespace tercet::bdf {

void save_state(ArrayWriter& checkpoint, const MeshSource& mesh, Solver& solver);
void load_state(const ArrayReader& checkpoint, const MeshSource& mesh, Solver& solver);

// As an array for each component.
void save_field(ArrayWriter& checkpoint, const Space& space, const std::string& name,
                const Field& field, int components);
void load_field(const ArrayReader& checkpoint, const Space& space, const std::string& name,
                Field& field, int components);

}  // namespace tercet::bdf

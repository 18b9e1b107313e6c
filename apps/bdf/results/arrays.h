// The flow as arrays of the whole mesh, for checkpoints and field files. Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::bdf {

void save_state(ArrayWriter& checkpoint, const MeshSource& mesh, Solver& solver);
void load_state(const ArrayReader& checkpoint, const MeshSource& mesh, Solver& solver);

// As an array for each component.
void save_field(ArrayWriter& checkpoint, const Space& space, const std::string& name,
                const Field& field, int components);
void load_field(const ArrayReader& checkpoint, const Space& space, const std::string& name,
                Field& field, int components);

// With each point's components together.
std::vector<double> interleaved(int components,
                                const std::function<std::vector<double>(int)>& component);

// Each element keeps its own points, and is split into degree^3 linear cells.
FieldMesh field_mesh_of(const Space& space);
std::vector<FieldSource> field_sources(Solver& solver);

}  // namespace tercet::bdf

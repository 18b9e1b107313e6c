// The mesh and the fields that go into field files. Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"
#include "common/io/fields.h"

namespace tercet::bdf {

// Where this rank's items lie in an array with `count` for each element of the mesh.
ArrayLayout layout_by_element(const Nodes& nodes, Index count);

// With each point's components together.
std::vector<double> interleaved(int components,
                                const std::function<std::vector<double>(int)>& component);

// Each element keeps its own points, and is split into degree^3 linear cells.
FieldMesh field_mesh_of(const Space& space);
std::vector<FieldSource> field_sources(Solver& solver);

}  // namespace tercet::bdf

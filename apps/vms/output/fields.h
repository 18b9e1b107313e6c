// The mesh and the fields that go into field files.
#pragma once

#include "apps/vms/output/diagnostics.h"
#include "common/io/fields.h"

namespace tercet::vms {

FieldMesh field_mesh_of(const TetPart& part);
std::vector<FieldSource> field_sources(const Solver& solver, int member, Diagnostics& diagnostics);

}  // namespace tercet::vms

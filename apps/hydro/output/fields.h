// The mesh and the fields that go into field files.
#pragma once

#include "apps/hydro/solver/flow.h"
#include "common/io/fields.h"

namespace tercet::hydro {

FieldMesh field_mesh_of(const Block& block);
std::vector<FieldSource> field_sources(const Block& block, const Flow& state);

}  // namespace tercet::hydro

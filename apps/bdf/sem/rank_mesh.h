// One rank's part of a deck's mesh at the deck's degree, checked and on the host.
#pragma once

#include "apps/bdf/deck/mesh_source.h"
#include "apps/bdf/sem/nodes.h"
#include "common/base/communicator.h"

namespace tercet::bdf {

// A point of an element's face on the boundary. One on an edge comes once for each such face.
struct SurfacePoint {
  ElementPoint place;
  std::size_t face = 0;  // its name's place among the mesh's
  Point area{};          // nA
};

// Throws InputError if a rank cannot hold so many.
void require_addressable(const MeshConfig& config, Index elements);

struct RankMesh {
  // Throws SharedError if the mesh is folded, or too large for the ranks. Collective.
  RankMesh(const MeshSource& its_source, const Communicator& world);
  RankMesh(const RankMesh&) = delete;
  RankMesh& operator=(const RankMesh&) = delete;

  const MeshSource& source;
  HexTopology topology;
  Nodes nodes;
  std::vector<SurfacePoint> surface;  // by element, and then by its faces
};

}  // namespace tercet::bdf

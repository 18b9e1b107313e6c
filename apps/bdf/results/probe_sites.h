// Finding the element that holds a point. Every call is collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/rank_mesh.h"
#include "common/base/communicator.h"

namespace tercet::bdf {

// On the rank that has the lowest element around the point, or the nearest to it.
struct ProbeSite {
  int element = 0;
  Point reference{};  // r, s and t
};

// For each probe's point, and then for any that it is taken against. Throws SharedError if a point
// lies outside the mesh.
std::vector<std::optional<ProbeSite>> find_sites(const RankMesh& mesh,
                                                 std::span<const Probe> probes,
                                                 const Communicator& world);

}  // namespace tercet::bdf

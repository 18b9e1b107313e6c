// What a mesh needs on the device only once, however many flows run on it. Every call is
// collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/operators.h"
#include "apps/bdf/sem/rank_mesh.h"
#include "apps/bdf/solvers/linear_system.h"

namespace tercet::bdf {

class Discretisation {
 public:
  // The mesh must outlive it.
  Discretisation(Device& device, const Communicator& world, const RankMesh& its_mesh,
                 Kernels kernels)
      : mesh(its_mesh), operators(device, world, mesh.nodes, kernels) {}

  // The pressure's preconditioners are made when first needed, and the last multigrid is kept.
  std::shared_ptr<Preconditioner> diagonalisation();
  std::shared_ptr<Preconditioner> multigrid(const std::vector<bool>& masked_faces,
                                            Smoothing smoothing);

  const RankMesh& mesh;
  Operators operators;

 private:
  std::shared_ptr<Preconditioner> diagonalisation_, multigrid_;
  std::pair<std::vector<bool>, Smoothing> multigrid_purpose_;
};

}  // namespace tercet::bdf

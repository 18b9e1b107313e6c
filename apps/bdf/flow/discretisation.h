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
  Discretisation(Device& device, const Communicator& world, const RankMesh& its_mesh, Method method)
      : mesh(its_mesh), operators(device, world, mesh.nodes, method) {}

  // Each is made when first needed, and the last multigrid is kept.
  ElementMatrices& singles();  // the operators' matrices in floats
  double bound();              // their stiffness_bound()
  std::shared_ptr<Preconditioner> diagonalisation();
  std::shared_ptr<Preconditioner> multigrid(const std::vector<bool>& masked_faces,
                                            Smoothing smoothing);

  const RankMesh& mesh;
  Operators operators;

 private:
  std::optional<ElementMatrices> singles_;
  std::optional<double> bound_;
  std::shared_ptr<Preconditioner> diagonalisation_, multigrid_;
  std::pair<std::vector<bool>, Smoothing> multigrid_purpose_;
};

}  // namespace tercet::bdf

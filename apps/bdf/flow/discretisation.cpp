#include "apps/bdf/flow/discretisation.h"

#include "apps/bdf/solvers/diagonalisation.h"
#include "apps/bdf/solvers/mixed_cg.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"

namespace tercet::bdf {

ElementMatrices& Discretisation::singles() {
  return singles_ ? *singles_ : singles_.emplace(operators, mesh.nodes);
}

double Discretisation::bound() {
  return bound_ ? *bound_ : bound_.emplace(stiffness_bound(singles()));
}

std::shared_ptr<Preconditioner> Discretisation::diagonalisation() {
  if (!diagonalisation_)
    diagonalisation_ =
        std::make_shared<Diagonalisation>(operators.space(), mesh.source.config().box);
  return diagonalisation_;
}

std::shared_ptr<Preconditioner> Discretisation::multigrid(const std::vector<bool>& masked_faces,
                                                          Smoothing smoothing) {
  if (multigrid_ && multigrid_purpose_ == std::pair(masked_faces, smoothing)) return multigrid_;
  multigrid_.reset();
  multigrid_ = std::make_shared<Multigrid>(operators.space(), singles(),
                                           FaceMask(mesh.topology, masked_faces), smoothing);
  multigrid_purpose_ = {masked_faces, smoothing};
  return multigrid_;
}

}  // namespace tercet::bdf

#include "apps/bdf/solvers/conjugate_gradients.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_conjugate_gradients.h"

namespace tercet::bdf {

ConjugateGradients::ConjugateGradients(Operators& operators, int components, const Field& weights,
                                       Diagonalisation* diagonalisation)
    : direction(operators.space().zeros(components)),
      image(operators.space().zeros(components)),
      operators_(operators),
      components_(components),
      weights_(weights),
      diagonalisation_(diagonalisation),
      inverse_diagonal_(operators.space().zeros(diagonalisation == nullptr ? 1 : 0)),
      state_(operators.space().device(), 1),
      halt_(operators.space().device(), 1),
      readback_(operators.space().device()),
      graph_(operators.space().device().make_graph()) {}

void ConjugateGradients::prepare_jacobi(Helmholtz h) {
  if (inverted_ == h) return;
  const Space& space = operators_.space();
  const Geometry& geometry = operators_.geometry();
  launch<invert_diagonal>(space.device(), space.batches(), space.layout(), h.h1, h.h2,
                          geometry.diagonal, geometry.inverse_mass, weights_, inverse_diagonal_);
  inverted_ = h;
}

void ConjugateGradients::advance(const CgGoal& goal, int stage, const Buffer<double>& terms,
                                 int parts) {
  Space& space = operators_.space();
  if (space.world().size() == 1) {
    const auto [teams, shape, tally] = space.reducer().launch_for_sums(terms, parts);
    launch<cg_scalars>(space.device(), teams, shape, goal, stage, terms, tally, state_, halt_);
    return;
  }
  const std::vector<double> sums = space.reducer().sums(terms, parts);
  shared_state_ = cg_advanced(shared_state_, goal, stage, sums.front(), sums.back());
  state_.write({&shared_state_, 1});
}

void ConjugateGradients::iterate(Helmholtz h, const CgGoal& goal, Field& solution,
                                 Field& residual) {
  Space& space = operators_.space();
  if (!is_jacobi()) {
    diagonalisation_->solve(residual, image, halt_);
    advance(goal, CG_PRODUCT,
            product_terms(space, operators_.geometry().share, residual, image, 1, halt_), 1);
  }
  launch<cg_direction>(space.device(), space.batches_of(components_), space.layout(), components_,
                       state_, goal.is_jacobi, inverse_diagonal_, is_jacobi() ? residual : image,
                       direction);
  advance(goal, CG_ENERGY, operators_.apply(h, components_, direction, image, halt_), 1);
  launch<cg_update>(space.device(), space.batches_of(components_), space.layout(), components_,
                    state_, goal.is_jacobi, weights_, jacobi_share(), inverse_diagonal_, direction,
                    image, solution, residual, space.element_sums(2));
  advance(goal, CG_NORMS, space.element_sums(2), 2);
}

double ConjugateGradients::norm_of(const Field& weights, const Field& field) {
  Space& space = operators_.space();
  launch<cg_norms>(space.device(), space.batches_of(components_), space.layout(), components_, 0,
                   weights, none_, none_, field, space.element_sums(2));
  return std::sqrt(space.totals(2).front() / operators_.geometry().volume);
}

Convergence ConjugateGradients::solve(Helmholtz h, double tolerance, int most_iterations,
                                      Field& solution, Field& residual) {
  Space& space = operators_.space();
  Device& device = space.device();
  const CgGoal goal{tolerance, operators_.geometry().volume, most_iterations, is_jacobi() ? 1 : 0};
  if (is_jacobi()) prepare_jacobi(h);
  launch<cg_norms>(device, space.batches_of(components_), space.layout(), components_,
                   goal.is_jacobi, weights_, jacobi_share(), inverse_diagonal_, residual,
                   space.element_sums(2));
  advance(goal, CG_FIRST_NORMS, space.element_sums(2), 2);

  if (space.world().size() > 1) {
    while (shared_state_.is_done == 0) iterate(h, goal, solution, residual);
    return {shared_state_.iterations, shared_state_.norm};
  }

  // A GPU gets the next iteration before the host reads the test of the last, so that it never
  // idles. A profile would count the empty kernels that follow the last.
  const bool runs_ahead = device.shape().many_lanes && !device.is_timing_launches();
  const auto queue_iteration = [&] { graph_->run([&] { iterate(h, goal, solution, residual); }); };
  for (int queued = 0;; ++queued) {
    readback_.request(state_);
    if (runs_ahead && queued < most_iterations) queue_iteration();
    const CgState state = readback_.value();
    if (state.is_done != 0) return {state.iterations, state.norm};
    if (!runs_ahead) queue_iteration();
  }
}

}  // namespace tercet::bdf

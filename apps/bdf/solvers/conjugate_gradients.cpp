#include "apps/bdf/solvers/conjugate_gradients.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_conjugate_gradients.h"
#include "modules/bdf_scalars.h"

namespace tercet::bdf {

ConjugateGradients::ConjugateGradients(Operator& system, Preconditioner& preconditioner)
    : system_(system),
      preconditioner_(preconditioner),
      space_(system.constraints().space),
      geometry_(system.constraints().geometry),
      components_(system.constraints().components),
      weights_(system.constraints().weights),
      state_(space_.device(), 1),
      halt_(space_.device(), 1),
      readback_(space_.device()),
      graph_(space_.device().make_graph()) {
  direction = space_.zeros(components_);
  image = space_.zeros(components_);
}

auto ConjugateGradients::residual_sums() {
  return CgSumsOf<AnyReal>{
      .weights = weights_, .shared = scaling_->shared, .sums = space_.element_sums(2)};
}

void ConjugateGradients::advance(const CgGoal& goal, int stage, const Buffer<double>& terms,
                                 int parts) {
  if (space_.world().size() == 1) {
    const auto [teams, shape, tally] = space_.reducer().launch_for_sums(terms.size(), parts);
    launch<cg_scalars>(space_.device(), teams, shape, goal, stage, terms, tally, state_, halt_);
    return;
  }
  std::vector<double> sums = space_.reducer().sums(terms, parts);
  sums.resize(CG_MOST_SUMS);
  shared_state_ = cg_advanced(shared_state_, goal, stage, sums.data());
  state_.write({&shared_state_, 1});
}

void ConjugateGradients::iterate(const CgGoal& goal, bool is_first, Field& solution,
                                 Field& residual) {
  if (!is_jacobi()) {
    preconditioner_.apply(residual, image, halt_);
    advance(goal, CG_PRODUCT, product_terms(space_, geometry_.share, residual, image, 1, halt_), 1);
  }
  // A GPU scales the residual when it turns the direction, and a CPU when it updates the residual.
  const bool keeps_z = is_jacobi() && !space_.device().shape().many_lanes;
  Field& none = none_.factors;
  const Search search{state_,   keeps_z && !is_first ? none : scaling_->factors,
                      residual, direction,
                      solution, image};
  advance(goal, CG_ENERGY, system_.turn_and_apply(search, halt_), 1);
  const CgUpdateOf<AnyReal> update{.image = keeps_z ? none : image,
                                   .scaling = keeps_z ? scaling_->factors : none,
                                   .z = keeps_z ? image : none,
                                   .residual = residual};
  launch<cg_update>(space_.device(), space_.groups_of(components_), space_.layout(), components_,
                    state_, residual_sums(), update);
  advance(goal, CG_NORMS, space_.element_sums(2), 2);
}

double ConjugateGradients::norm_of(const Field& weights, const Field& field) {
  launch<cg_norms>(space_.device(), space_.groups_of(components_), space_.layout(), components_,
                   CgSumsOf<AnyReal>{.weights = weights, .sums = space_.element_sums(2)}, field);
  return std::sqrt(space_.totals(2).front() / geometry_.volume);
}

void ConjugateGradients::take_scaling() {
  scaling_ = preconditioner_.scaling();
  if (scaling_ == nullptr) scaling_ = &none_;
}

Convergence ConjugateGradients::solve(double tolerance, int most_iterations, Field& solution,
                                      Field& residual) {
  take_scaling();
  CgGoal goal{.tolerance = tolerance,
              .volume = geometry_.volume,
              .most_norm = INFINITY,
              .least_fall = remove_null_part ? 1e-3 : 0,
              .most_iterations = most_iterations,
              .is_jacobi = is_jacobi() ? 1 : 0};
  for (;; remove_null_part(residual)) {
    launch<cg_norms>(space_.device(), space_.groups_of(components_), space_.layout(), components_,
                     residual_sums(), residual);
    const CgState end = iterate_from(goal, space_.element_sums(2), 2, solution, residual);
    if (end.alpha != 0) add_scaled_field(space_, end.alpha, direction, solution, components_);
    goal.most_iterations -= end.iterations;
    const bool is_cut_short = end.norm > tolerance && end.norm <= goal.least_fall * end.first_norm;
    if (!is_cut_short || end.iterations == 0)
      return {most_iterations - goal.most_iterations, end.norm};
  }
}

CgState ConjugateGradients::iterate_from(const CgGoal& goal, const Buffer<double>& terms, int parts,
                                         Field& solution, Field& residual) {
  take_scaling();
  advance(goal, CG_FIRST_NORMS, terms, parts);
  const Device& device = space_.device();
  if (space_.world().size() > 1) {
    while (shared_state_.is_done == 0)
      iterate(goal, shared_state_.iterations == 0, solution, residual);
    return shared_state_;
  }

  // A GPU gets the next iteration before the host reads the test of the last, so that it never
  // idles. Not when profiling, which would count the halted kernels of the extra iteration.
  const bool runs_ahead = device.shape().many_lanes && !device.watches_launches();
  for (int queued = 0;; ++queued) {
    const auto queue_iteration = [&] {
      graph_->run([&] { iterate(goal, queued == 0, solution, residual); });
    };
    readback_.request(state_);
    if (runs_ahead && queued < goal.most_iterations) queue_iteration();
    const CgState state = readback_.value();
    if (state.is_done != 0) return state;
    if (!runs_ahead) queue_iteration();
  }
}

}  // namespace tercet::bdf

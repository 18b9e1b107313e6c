#include "apps/bdf/solvers/gmres.h"

#include <utility>

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

// The y that minimises |norm e_1 - H y|, by Givens rotations as the columns of H come.
class LeastSquares {
 public:
  explicit LeastSquares(double norm) : right_side_{norm} {}

  [[nodiscard]] int size() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] double residual() const { return std::abs(right_side_.back()); }

  // False if the column is 0, so that nothing more can be gained.
  bool add(std::vector<double> column) {
    const std::size_t last = columns_.size();
    for (std::size_t k = 0; k < last; ++k) rotations_[k].apply(column[k], column[k + 1]);
    const double length =
        std::sqrt(column[last] * column[last] + column[last + 1] * column[last + 1]);
    if (length == 0) return false;
    rotations_.push_back({column[last] / length, column[last + 1] / length});
    column[last] = length;
    columns_.push_back(std::move(column));
    right_side_.push_back(0);
    rotations_.back().apply(right_side_[last], right_side_[last + 1]);
    return true;
  }

  [[nodiscard]] std::vector<double> solution() const {
    std::vector<double> y(right_side_.begin(), right_side_.end() - 1);
    for (std::size_t c = y.size(); c-- > 0;) {
      y[c] /= columns_[c][c];
      for (std::size_t r = 0; r < c; ++r) y[r] -= columns_[c][r] * y[c];
    }
    return y;
  }

 private:
  struct Rotation {
    double cosine, sine;

    // With its fma spelt out, or GCC's vectoriser would fuse it in some builds and not in others.
    void apply(double& a, double& b) const {
      const double old_a = std::exchange(a, std::fma(cosine, a, sine * b));
      b = std::fma(cosine, b, -(sine * old_a));
    }
  };

  std::vector<double> right_side_;
  std::vector<std::vector<double>> columns_;
  std::vector<Rotation> rotations_;
};

}  // namespace

Gmres::Gmres(Operator& system, Preconditioner& preconditioner)
    : system_(system),
      preconditioner_(preconditioner),
      space_(system.constraints().space),
      arnoldi_(space_, system.constraints().weights, restart),
      direction_(space_.zeros()),
      directions_(space_.zeros(restart)),
      coefficients_(space_.device(), restart) {}

Convergence Gmres::solve(double tolerance, int most_iterations, Field& solution, Field& residual) {
  // One pass of Gram-Schmidt keeps the basis orthogonal only until the residual has fallen so far.
  const double deepest_fall = space_.precision() == Precision::in_single ? 1e-4 : 1e-8;
  const double root_volume = std::sqrt(system_.constraints().geometry.volume);
  Convergence state;
  const auto goes_on = [&] {
    return state.residual > tolerance && std::isfinite(state.residual) &&
           state.iterations < most_iterations;
  };
  for (;;) {
    copy_scaled(space_, 1, residual, arnoldi_.vector);
    const double first = arnoldi_.start();
    state.residual = first / root_volume;
    LeastSquares problem(first);
    while (goes_on() && problem.size() < restart && problem.residual() > deepest_fall * first) {
      arnoldi_.append();
      preconditioner_.apply(arnoldi_.vector, direction_, {});
      copy_scaled(space_, 1, direction_, directions_, 1, problem.size());
      system_.apply(direction_, arnoldi_.vector, {});
      if (!problem.add(arnoldi_.orthogonalise())) break;
      ++state.iterations;
      state.residual = problem.residual() / root_volume;
    }
    if (problem.size() == 0) return state;
    coefficients_.write(problem.solution());
    combine(space_, 1, 1, directions_, solution, problem.size(), coefficients_);
    if (!goes_on()) return state;
    combine(space_, 0, 1, directions_, direction_, problem.size(), coefficients_);
    system_.apply(direction_, arnoldi_.vector, {});
    combine(space_, 1, -1, arnoldi_.vector, residual);
  }
}

}  // namespace tercet::bdf

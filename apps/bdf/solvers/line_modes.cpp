#include "apps/bdf/solvers/line_modes.h"

#define EIGEN_DONT_VECTORIZE  // the same bits for any SIMD width, and a quicker build
#include <Eigen/Eigenvalues>

namespace tercet::bdf {

Matrix line_modes(const Line& line, const Basis& basis) {
  const int degree = basis.size() - 1;
  const int all = static_cast<int>(line.lengths.size()) * degree + (line.is_periodic ? 0 : 1);
  Matrix stiffness(all, all);
  Matrix mass(1, all);
  for (int e = 0; e < std::ssize(line.lengths); ++e) {
    const double half_length = line.lengths[static_cast<std::size_t>(e)] / 2;
    const auto node = [&](int i) { return (e * degree + i) % all; };
    for (int i = 0; i <= degree; ++i) {
      mass(0, node(i)) += half_length * basis.weight(i);
      for (int j = 0; j <= degree; ++j) {
        for (int m = 0; m <= degree; ++m) {
          stiffness(node(i), node(j)) +=
              basis.derivative(m, i) * basis.weight(m) * basis.derivative(m, j) / half_length;
        }
      }
    }
  }
  const int first = line.cut_first, nodes = all - first - line.cut_last;
  if (nodes == 0) return {1, 0};
  const Matrix scaled(nodes, nodes, [&](int i, int j) {
    return stiffness(first + i, first + j) / std::sqrt(mass(0, first + i) * mass(0, first + j));
  });
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solution(
      Eigen::MatrixXd::Map(scaled.values().data(), nodes, nodes));
  return {nodes + 1, nodes, [&](int i, int mode) {
            if (i < nodes) return solution.eigenvectors()(i, mode) / std::sqrt(mass(0, first + i));
            return mode > 0 || nodes < all ? solution.eigenvalues()(mode) : 0;
          }};
}

}  // namespace tercet::bdf

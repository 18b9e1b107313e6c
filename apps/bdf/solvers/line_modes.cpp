#include "apps/bdf/solvers/line_modes.h"

#define EIGEN_DONT_VECTORIZE  // the same bits for any SIMD width, and a quicker build
#include <Eigen/Eigenvalues>

namespace tercet::bdf {

Matrix line_modes(const HexBox& box, const Basis& basis, std::size_t direction) {
  const int nodes = box.shape().nodes(direction);
  const int degree = box.shape().degree;
  Matrix stiffness(nodes, nodes);
  Matrix mass(1, nodes);
  for (int e = 0; e < box.shape().elements[direction]; ++e) {
    const double half_length = box.element_length(direction, e) / 2;
    const auto node = [&](int i) { return (e * degree + i) % nodes; };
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
  const Matrix scaled(nodes, nodes, [&](int i, int j) {
    return stiffness(i, j) / std::sqrt(mass(0, i) * mass(0, j));
  });
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solution(
      Eigen::MatrixXd::Map(scaled.values().data(), nodes, nodes));
  return {nodes + 1, nodes, [&](int i, int mode) {
            if (i < nodes) return solution.eigenvectors()(i, mode) / std::sqrt(mass(0, i));
            return mode > 0 ? solution.eigenvalues()(mode) : 0;
          }};
}

}  // namespace tercet::bdf

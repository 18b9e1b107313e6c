// The Lagrange basis of one degree on the Gauss-Lobatto-Legendre nodes of [-1, 1].
#pragma once

#include <span>
#include <vector>

#include "common/base/point.h"

namespace tercet::bdf {

class Matrix {
 public:
  Matrix(int rows, int columns)
      : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows * columns)) {}

  // Entry (r, c) is entry(r, c).
  template <class Entry>
  Matrix(int rows, int columns, const Entry& entry) : Matrix(rows, columns) {
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < columns; ++c) (*this)(r, c) = entry(r, c);
    }
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  double& operator()(int r, int c) { return values_[place(r, c)]; }
  double operator()(int r, int c) const { return values_[place(r, c)]; }

 private:
  [[nodiscard]] std::size_t place(int r, int c) const {
    const int index = r * columns_ + c;
    return static_cast<std::size_t>(index);
  }

  int rows_;
  int columns_;
  std::vector<double> values_;
};

Matrix product(const Matrix& a, const Matrix& b);

// Applies one matrix along each direction of a grid of points, which has x fastest.
std::vector<Point> tensor_product(std::array<const Matrix*, 3> matrices, std::vector<Point> grid);

struct Quadrature {
  std::vector<double> nodes;
  std::vector<double> weights;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] double node(int i) const { return nodes[static_cast<std::size_t>(i)]; }
  [[nodiscard]] double weight(int i) const { return weights[static_cast<std::size_t>(i)]; }
};

// Between the nodes and the fine Gauss grid, whose weights are W_M.
struct Dealiasing {
  Matrix raise;             // I, which interpolates from the nodes
  Matrix raise_derivative;  // I D
  Matrix lower;             // I^T W_M
};

struct Basis : Quadrature {
  explicit Basis(int degree);

  // From values at the nodes to values at these places.
  [[nodiscard]] Matrix interpolation(std::span<const double> places) const;

  // Scales mode k by 1 - damping[k]. The modes are Legendre's P_k, or if the ends are to keep their
  // values, P_0, P_1 and P_k - P_(k-2).
  [[nodiscard]] Matrix filter(std::span<const double> damping, bool keeps_ends) const;

  // W at a point of an element, with x fastest.
  [[nodiscard]] double point_weight(int point) const;

  // 1/dr at a node, as the CFL number has it.
  [[nodiscard]] double inverse_spacing(int i) const;

  // Those two at every point, and at every node.
  [[nodiscard]] std::vector<double> point_weights() const;
  [[nodiscard]] std::vector<double> inverse_spacings() const;

  [[nodiscard]] Dealiasing dealiasing() const;

  // What the tuned kernels read: the two tables of kernels/bdf/types.h.
  [[nodiscard]] std::vector<double> derivative_table() const;
  [[nodiscard]] std::vector<double> interpolation_table() const;

  // A table of one square matrix, which reversing its rows and columns leaves as it is.
  [[nodiscard]] static std::vector<double> table(const Matrix& matrix);

  Matrix derivative;  // D
};

}  // namespace tercet::bdf

#include "apps/bdf/sem/basis.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "kernels/bdf/types.h"

namespace tercet::bdf {
namespace {

// P_n and its first two derivatives.
struct Legendre {
  double value = 1, slope = 0, curvature = 0;
};

Legendre legendre(int n, double x) {
  Legendre p;
  double before = 0;
  for (int k = 1; k <= n; ++k) {
    const double value = ((2 * k - 1) * x * p.value - (k - 1) * before) / k;
    before = p.value;
    p = {value, k * p.value + x * p.slope, (k + 1) * p.slope + x * p.curvature};
  }
  return p;
}

constexpr int newton_steps = 12;

Quadrature gauss(int points) {
  Quadrature rule;
  for (int i = 0; i < points; ++i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (points + 0.5));
    for (int k = 0; k < newton_steps; ++k) {
      const Legendre p = legendre(points, x);
      x -= p.value / p.slope;
    }
    const double slope = legendre(points, x).slope;
    rule.nodes.push_back(x);
    rule.weights.push_back(2 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

Quadrature gauss_lobatto(int degree) {
  Quadrature rule;
  for (int i = 0; i <= degree; ++i) {
    double x = -std::cos(std::numbers::pi * i / degree);
    for (int k = 0; k < newton_steps && i > 0 && i < degree; ++k) {
      const Legendre p = legendre(degree, x);
      x -= p.slope / p.curvature;
    }
    const double value = legendre(degree, x).value;
    rule.nodes.push_back(x);
    rule.weights.push_back(2 / (degree * (degree + 1) * value * value));
  }
  return rule;
}

// The first half of the rows, each as its action on the even and then the odd part of a line.
Matrix folded(const Matrix& m) {
  const int last = m.columns() - 1;
  const int evens = (m.columns() + 1) / 2;
  return {(m.rows() + 1) / 2, m.columns(), [&](int r, int c) {
            if (c >= evens) return (m(r, c - evens) - m(r, last - c + evens)) / 2;
            return (m(r, c) + m(r, last - c)) / 2;
          }};
}

// `matrices` are by slot.
std::vector<double> table_of(int n, std::initializer_list<std::pair<int, Matrix>> matrices) {
  std::vector<double> table(matrices.size() * static_cast<std::size_t>(BDF_SLOT(n)));
  for (const auto& [slot, matrix] : matrices) {
    const Matrix halves = folded(matrix);
    std::ranges::copy(halves.values(), table.begin() + slot * BDF_SLOT(n));
  }
  return table;
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b) {
  return {a.rows(), b.columns(), [&](int r, int c) {
            double sum = 0;
            for (int k = 0; k < a.columns(); ++k) sum += a(r, k) * b(k, c);
            return sum;
          }};
}

// Each pass takes the fastest direction and makes it the slowest.
std::vector<Point> tensor_product(std::array<const Matrix*, 3> matrices, std::vector<Point> grid) {
  for (const Matrix* matrix : matrices) {
    std::vector<Point> next;
    for (int r = 0; r < matrix->rows(); ++r) {
      for (auto value = grid.begin(); value != grid.end();) {
        Point& sum = next.emplace_back();
        for (int c = 0; c < matrix->columns(); ++c) sum = sum + (*matrix)(r, c) * *value++;
      }
    }
    grid = std::move(next);
  }
  return grid;
}

Basis::Basis(int degree) : Quadrature(gauss_lobatto(degree)), derivative(degree + 1, degree + 1) {
  for (int i = 0; i <= degree; ++i) {
    for (int j = 0; j <= degree; ++j) {
      if (j == i) continue;
      derivative(i, j) =
          legendre(degree, node(i)).value / (legendre(degree, node(j)).value * (node(i) - node(j)));
      derivative(i, i) -= derivative(i, j);
    }
  }
}

Matrix Basis::interpolation(std::span<const double> places) const {
  return {static_cast<int>(places.size()), size(), [&](int r, int c) {
            const double x = places[static_cast<std::size_t>(r)];
            double value = 1;
            for (int m = 0; m < size(); ++m) {
              if (m != c) value *= (x - node(m)) / (node(c) - node(m));
            }
            return value;
          }};
}

Matrix Basis::filter(std::span<const double> damping, bool keeps_ends) const {
  const int n = size();
  const Matrix modes(n, n, [&](int i, int k) { return legendre(k, node(i)).value; });
  // The P_k are orthogonal under the quadrature.
  Matrix amplitudes(n, n, [&](int k, int j) {
    double square = 0;
    for (int i = 0; i < n; ++i) square += weight(i) * modes(i, k) * modes(i, k);
    return weight(j) * modes(j, k) / square;
  });
  for (int k = n - 3; k >= 0 && keeps_ends; --k) {
    for (int j = 0; j < n; ++j) amplitudes(k, j) += amplitudes(k + 2, j);
  }
  const Matrix damped(n, n, [&](int i, int k) {
    return damping[static_cast<std::size_t>(k)] *
           (modes(i, k) - (keeps_ends && k >= 2 ? modes(i, k - 2) : 0));
  });
  const Matrix removed = product(damped, amplitudes);
  return {n, n, [&](int i, int j) { return (i == j ? 1 : 0) - removed(i, j); }};
}

double Basis::point_weight(int point) const {
  const int n = size();
  return weight(point % n) * weight(point / n % n) * weight(point / (n * n));
}

std::vector<double> Basis::derivative_table() const {
  const int n = size();
  const Matrix transposed(n, n, [&](int r, int c) { return derivative(c, r); });
  return table_of(n, {{BDF_DERIVATIVE, derivative}, {BDF_WEAK_DERIVATIVE, transposed}});
}

std::vector<double> Basis::table(const Matrix& matrix) {
  return table_of(matrix.rows(), {{0, matrix}});
}

Dealiasing Basis::dealiasing() const {
  const int n = size();
  const Quadrature fine = gauss(BDF_FINE(n));
  const Matrix raise = interpolation(fine.nodes);
  const Matrix lower(n, fine.size(), [&](int r, int c) { return raise(c, r) * fine.weight(c); });
  return {raise, product(raise, derivative), lower};
}

std::vector<double> Basis::interpolation_table() const {
  const auto [raise, raise_derivative, lower] = dealiasing();
  return table_of(
      size(), {{BDF_RAISE, raise}, {BDF_RAISE_DERIVATIVE, raise_derivative}, {BDF_LOWER, lower}});
}

double Basis::inverse_spacing(int i) const {
  const int left = std::max(i - 1, 0), right = std::min(i + 1, size() - 1);
  return (right - left) / (node(right) - node(left));
}

std::vector<double> Basis::point_weights() const {
  return Matrix(1, size() * size() * size(), [&](int, int p) { return point_weight(p); }).values();
}

std::vector<double> Basis::inverse_spacings() const {
  return Matrix(1, size(), [&](int, int i) { return inverse_spacing(i); }).values();
}

}  // namespace tercet::bdf

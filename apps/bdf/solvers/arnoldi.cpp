#include "apps/bdf/solvers/arnoldi.h"

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

// By Gelfand's formula, the root of the norm of a high power.
double spectral_radius(const Matrix& matrix, int squarings = 20) {
  double largest = 0;
  for (const double value : matrix.values()) largest = std::max(largest, std::abs(value));
  if (squarings == 0 || largest == 0) return largest;
  const Matrix scaled(matrix.rows(), matrix.columns(),
                      [&](int r, int c) { return matrix(r, c) / largest; });
  return largest * std::sqrt(spectral_radius(product(scaled, scaled), squarings - 1));
}

}  // namespace

Arnoldi::Arnoldi(Space& space, const Field& weights, int most_vectors)
    : vector(space.zeros()),
      space_(space),
      weights_(weights),
      basis_(space.zeros(most_vectors)),
      parts_(space.device(), most_vectors),
      square_(space.device(), 1),
      read_parts_(space.device(), most_vectors),
      read_square_(space.device()) {}

double Arnoldi::start() {
  count_ = 0;
  return orthogonalise().back();
}

void Arnoldi::append() { scale_into_set(space_, 1 / norm_, vector, basis_, count_++); }

std::vector<double> Arnoldi::orthogonalise() {
  Reducer& reducer = space_.reducer();
  const std::span<double> parts = read_parts_.values().first(static_cast<std::size_t>(count_));
  if (count_ > 0) {
    reducer.sums_into(product_terms(space_, weights_, vector, basis_, count_), count_, parts_);
    combine(space_, 1, -1, basis_, vector, count_, parts_);
  }
  reducer.sums_into(product_terms(space_, weights_, vector, vector), 1, square_);
  parts_.start_read(Queue::compute, parts);
  read_square_.request(square_);
  norm_ = std::sqrt(read_square_.value());
  std::vector<double> column(parts.begin(), parts.end());
  column.push_back(norm_);
  return column;
}

double largest_ritz_value(Space& space, const Field& weights, std::span<const double> start,
                          int steps, const std::function<void(Field&)>& apply) {
  constexpr double negligible = 1e-5;  // the operator may be in single precision
  Arnoldi arnoldi(space, weights, steps);
  space.upload(start, arnoldi.vector);
  std::vector<std::vector<double>> columns;
  for (bool goes_on = arnoldi.start() > 0; goes_on && std::ssize(columns) < steps;) {
    arnoldi.append();
    apply(arnoldi.vector);
    // In floats, one pass of Gram-Schmidt leaves a basis that is far from orthogonal.
    const std::vector<double> first_pass = arnoldi.orthogonalise();
    std::vector<double>& column = columns.emplace_back(arnoldi.orthogonalise());
    for (std::size_t k = 0; k + 1 < column.size(); ++k) column[k] += first_pass[k];
    goes_on = column.back() > negligible * std::abs(column[column.size() - 2]);
  }
  const auto size = static_cast<int>(columns.size());
  return spectral_radius(
      {size, size, [&](int r, int c) {
         return r > c + 1 ? 0 : columns[static_cast<std::size_t>(c)][static_cast<std::size_t>(r)];
       }});
}

}  // namespace tercet::bdf

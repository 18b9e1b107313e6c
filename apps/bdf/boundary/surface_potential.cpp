#include "apps/bdf/boundary/surface_potential.h"

#define EIGEN_DONT_VECTORIZE  // the same bits for any SIMD width, and a quicker build
#include <Eigen/SparseCholesky>

#include "common/mesh/disjoint_sets.h"

namespace tercet::bdf {

// Each point has two rows, for two perpendicular tangents e: sqrt(area) e . grad p = sqrt(area) e .
// f.
struct SurfacePotential::System {
  Eigen::SparseMatrix<double> slopes;  // the left sides, transposed
  std::vector<Point> tangents;         // sqrt(area) e
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors;
  std::vector<int> pieces;  // the least node of each node's piece
  std::vector<double> areas;
};

SurfacePotential::SurfacePotential(const Basis& basis, std::span<const Point> positions,
                                   std::span<const int> nodes)
    : system_(std::make_unique<System>()) {
  System& system = *system_;
  const int n = basis.size(), count = std::ranges::max(nodes) + 1;
  system.areas.resize(static_cast<std::size_t>(count));
  DisjointSets pieces(system.areas.size());
  std::vector<Eigen::Triplet<double>> entries;
  for (int point = 0; point < std::ssize(positions); ++point) {
    const int i = point % n, j = point / n % n;
    const auto along_r = [&](int m) { return static_cast<std::size_t>(Index{point} + m - i); };
    const auto along_s = [&](int m) { return static_cast<std::size_t>(point + Index{m - j} * n); };
    Point a{}, b{};  // dx/dr and dx/ds
    for (int m = 0; m < n; ++m) {
      a = a + basis.derivative(i, m) * positions[along_r(m)];
      b = b + basis.derivative(j, m) * positions[along_s(m)];
    }
    const double skew = dot(a, b) / dot(a, a);
    const Point across = b - skew * a;
    const double area = basis.weight(i) * basis.weight(j) * norm(a) * norm(across);
    const double first = std::sqrt(area) / norm(a), second = std::sqrt(area) / norm(across);
    system.tangents.insert(system.tangents.end(), {first * a, second * across});
    const int own = nodes[along_r(i)];
    system.areas[static_cast<std::size_t>(own)] += area;
    for (int m = 0; m < n; ++m) {
      entries.emplace_back(nodes[along_r(m)], 2 * point, first * basis.derivative(i, m));
      entries.emplace_back(nodes[along_r(m)], 2 * point + 1,
                           -skew * second * basis.derivative(i, m));
      entries.emplace_back(nodes[along_s(m)], 2 * point + 1, second * basis.derivative(j, m));
    }
    pieces.unite(own, nodes[along_r(0)]);
    pieces.unite(own, nodes[along_s(0)]);
  }
  system.pieces = std::move(pieces).least_members();
  // A further row holds one node of each piece at 0.
  auto rows = static_cast<int>(system.tangents.size());
  for (int node = 0; const int least : system.pieces) {
    if (least == node++) entries.emplace_back(least, rows++, 1);
  }
  system.slopes.resize(count, rows);
  system.slopes.setFromTriplets(entries.begin(), entries.end());
  system.factors.compute(system.slopes * system.slopes.transpose());
}

SurfacePotential::~SurfacePotential() = default;

std::vector<double> SurfacePotential::of(std::span<const Point> vectors) const {
  const System& system = *system_;
  Eigen::VectorXd wanted = Eigen::VectorXd::Zero(system.slopes.cols());
  for (std::size_t row = 0; row < system.tangents.size(); ++row)
    wanted[static_cast<Index>(row)] = dot(system.tangents[row], vectors[row / 2]);
  const Eigen::VectorXd solved = system.factors.solve(Eigen::VectorXd(system.slopes * wanted));
  std::vector<double> values(solved.data(), solved.data() + solved.size());
  std::vector<double> sums(values.size()), areas(values.size());
  const auto piece_of = [&](std::size_t k) { return static_cast<std::size_t>(system.pieces[k]); };
  for (std::size_t k = 0; k < values.size(); ++k) {
    sums[piece_of(k)] += system.areas[k] * values[k];
    areas[piece_of(k)] += system.areas[k];
  }
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] -= sums[piece_of(k)] / areas[piece_of(k)];
  return values;
}

}  // namespace tercet::bdf

// The levels that hypre gives for Laplacians on trilinear hexahedra.
#include "apps/bdf/solvers/multigrid/coarsening.h"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/base/launcher.h"

namespace tercet::bdf {
namespace {

class BdfCoarsening : public ::testing::Test {
 protected:
  static constexpr int side = 14;  // vertices
  static constexpr int most_rows = 100;

  void SetUp() override {
    if (!hypre_is_built_in()) GTEST_SKIP() << "this build has no hypre";
  }

  // K x M x M + M x K x M + M x M x K on elements of 1 x 1 x height, with p = 0 around the box.
  static SparseMatrix laplacian(double height) {
    constexpr int vertices = side * side * side;
    const auto stiffness = [](int offset) { return offset == 0 ? 2.0 : -1.0; };
    const auto mass = [](int offset) { return offset == 0 ? 4.0 / 6 : 1.0 / 6; };
    SparseMatrix matrix{.column_count = vertices, .rows = {}};
    for (int vertex = 0; vertex < vertices; ++vertex) {
      auto& row = matrix.rows.emplace_back();
      for (int neighbour = 0; neighbour < 27; ++neighbour) {
        const int i = neighbour % 3 - 1, j = neighbour / 3 % 3 - 1, k = neighbour / 9 - 1;
        const std::array at{vertex % side + i, vertex / side % side + j, vertex / side / side + k};
        if (std::ranges::min(at) < 0 || std::ranges::max(at) >= side) continue;
        row.push_back({vertex + i + side * (j + side * k),
                       (stiffness(i) * mass(j) + mass(i) * stiffness(j)) * mass(k) * height +
                           mass(i) * mass(j) * stiffness(k) / height});
      }
    }
    return matrix;
  }

  static std::vector<double> times(const SparseMatrix& matrix, const std::vector<double>& vector) {
    std::vector<double> product;
    for (const auto& row : matrix.rows) {
      double& sum = product.emplace_back();
      for (const auto& [column, value] : row) {
        sum += value * vector.at(static_cast<std::size_t>(column));
      }
    }
    return product;
  }

  // u^T A v
  static double form(const std::vector<double>& u, const SparseMatrix& matrix,
                     const std::vector<double>& v) {
    return std::inner_product(u.begin(), u.end(), times(matrix, v).begin(), 0.0);
  }

  static std::vector<double> wave(int size, double wavenumber) {
    std::vector<double> values(static_cast<std::size_t>(size));
    std::ranges::generate(values, [&, k = 0]() mutable { return std::sin(wavenumber * ++k); });
    return values;
  }

  static bool has_ordered_columns(const SparseMatrix& matrix) {
    return std::ranges::all_of(matrix.rows, [](const auto& row) {
      return std::ranges::adjacent_find(row, std::ranges::greater_equal{},
                                        &SparseMatrix::Entry::column) == row.end();
    });
  }

  // Every row's length, columns and values, for comparing exactly.
  static std::vector<double> all_numbers(const std::vector<CoarserLevel>& levels) {
    std::vector<double> numbers;
    for (const CoarserLevel& level : levels) {
      for (const SparseMatrix* matrix : {&level.prolongation, &level.matrix}) {
        for (const auto& row : matrix->rows) {
          numbers.push_back(static_cast<double>(row.size()));
          for (const auto& [column, value] : row) {
            numbers.insert(numbers.end(), {static_cast<double>(column), value});
          }
        }
      }
    }
    return numbers;
  }
};

TEST_F(BdfCoarsening, GivesGalerkinLevelsDownToTheLimit) {
  for (const double height : {1.0, 0.1, 10.0}) {
    SCOPED_TRACE(height);
    SparseMatrix finer = laplacian(height);
    for (const auto& [prolongation, matrix] : coarser_levels(finer, most_rows)) {
      EXPECT_GT(finer.column_count, most_rows);
      ASSERT_EQ(std::ssize(prolongation.rows), finer.column_count);
      ASSERT_EQ(prolongation.column_count, matrix.column_count);
      ASSERT_EQ(std::ssize(matrix.rows), matrix.column_count);
      EXPECT_TRUE(has_ordered_columns(prolongation));
      EXPECT_TRUE(has_ordered_columns(matrix));
      const auto u = wave(matrix.column_count, 1), v = wave(matrix.column_count, 2.5);
      const double rounding = 1e-12 * std::sqrt(form(u, matrix, u) * form(v, matrix, v));
      EXPECT_NEAR(form(u, matrix, v), form(times(prolongation, u), finer, times(prolongation, v)),
                  rounding);
      finer = matrix;
    }
    EXPECT_LE(finer.column_count, most_rows);
  }
}

TEST_F(BdfCoarsening, InterpolatesConstantsAwayFromTheBoundary) {
  const auto levels = coarser_levels(laplacian(1), most_rows);
  const SparseMatrix& prolongation = levels.at(0).prolongation;
  const auto constant =
      times(prolongation, std::vector<double>(levels.at(0).matrix.rows.size(), 1.0));
  for (std::size_t i = 1; i + 1 < side; ++i) {
    EXPECT_NEAR(constant.at(i + side * (side / 2 + side * (side / 2))), 1, 1e-13);
  }
}

// On flat elements Jacobi smooths only across the layers, so only every other layer may go.
TEST_F(BdfCoarsening, OnlyHalvesAStackOfFlatElements) {
  const SparseMatrix matrix = laplacian(0.1);
  EXPECT_EQ(coarser_levels(matrix, most_rows).at(0).matrix.column_count, matrix.column_count / 2);
}

TEST_F(BdfCoarsening, GivesTheSameBitsAgainAndForAnyNumberOfThreads) {
  const SparseMatrix matrix = laplacian(0.3);
  const auto expected = all_numbers(coarser_levels(matrix, most_rows));
  const int earlier_threads = omp_get_max_threads();
  for (const int threads : {1, 2, 5}) {
    omp_set_num_threads(threads);
    EXPECT_TRUE(all_numbers(coarser_levels(matrix, most_rows)) == expected) << threads;
    EXPECT_EQ(omp_get_max_threads(), threads);
  }
  omp_set_num_threads(earlier_threads);
}

TEST_F(BdfCoarsening, StopsWhereNothingCanGetCoarser) {
  EXPECT_FALSE(coarser_levels(laplacian(1), 0).empty());
  SparseMatrix diagonal{.column_count = 2 * most_rows, .rows = {}};
  for (int k = 0; k < diagonal.column_count; ++k) diagonal.rows.push_back({{k, 1.0}});
  EXPECT_TRUE(coarser_levels(diagonal, most_rows).empty());
}

TEST_F(BdfCoarsening, LeavesASmallMatrixAlone) {
  const SparseMatrix matrix = laplacian(1);
  EXPECT_TRUE(coarser_levels(matrix, matrix.column_count).empty());
}

TEST_F(BdfCoarsening, LeavesALoneProcessLookingAlone) {
  if (may_have_fellow_tasks()) GTEST_SKIP() << "a launcher started this process";
  EXPECT_FALSE(coarser_levels(laplacian(1), most_rows).empty());
  EXPECT_FALSE(may_have_fellow_tasks());
}

}  // namespace
}  // namespace tercet::bdf

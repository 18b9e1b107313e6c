#define EIGEN_DONT_VECTORIZE  // the same bits for any SIMD width, and a quicker build
#include <Eigen/SparseCholesky>

#include "apps/bdf/solvers/multigrid/row_solvers.h"
#include "common/device/launch.h"
#include "modules/bdf_coarse.h"

namespace tercet::bdf {
namespace {

// The host solves with the factors. A GPU multiplies by the inverse.
class DirectSolver final : public RowSolver {
 public:
  DirectSolver(Device& device, const SparseMatrix& matrix, bool is_dense)
      : device_(device), is_dense_(is_dense), size_(matrix.column_count) {
    if (size_ == 0) return;
    factorise(matrix);
    if (is_dense) invert();
  }

  void solve(Buffer<double>& right_side, Buffer<double>& solution) override {
    if (size_ == 0) return;
    if (is_dense_) {
      const Teams rows{.count = size_, .size = 64, .points = inverse_.size(), .array_share = 1};
      return launch<dense_product>(device_, rows, size_, inverse_, right_side, solution);
    }
    const std::vector<double> given = right_side.to_vector();
    const Eigen::VectorXd found =
        factors_.solve(Eigen::Map<const Eigen::VectorXd>(given.data(), size_));
    solution.write({found.data(), given.size()});
  }

  [[nodiscard]] bool uses_host() const override { return !is_dense_; }

 private:
  void factorise(const SparseMatrix& matrix) {
    Eigen::SparseMatrix<double> lower(size_, size_);
    for (int row = 0; row < size_; ++row) {
      lower.startVec(row);
      for (const auto [column, value] : matrix.rows[static_cast<std::size_t>(row)]) {
        if (column >= row) lower.insertBack(column, row) = value;
      }
    }
    lower.finalize();
    factors_.compute(lower);
    if (factors_.info() != Eigen::Success)
      throw SharedError(ExitStatus::run_failed, "the coarse matrix of multigrid is singular");
  }

  void invert() {
    std::vector<float> rows;
    for (int row = 0; row < size_; ++row) {
      const Eigen::VectorXd values = factors_.solve(Eigen::VectorXd::Unit(size_, row));
      for (const double value : values) rows.push_back(static_cast<float>(value));
    }
    inverse_ = {device_, rows};
  }

  Device& device_;
  bool is_dense_;
  int size_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors_;
  Buffer<float> inverse_;
};

}  // namespace

std::unique_ptr<RowSolver> make_direct_solver(Device& device, const SparseMatrix& matrix,
                                              CoarseLimits limits) {
  const bool is_dense = device.shape().many_lanes && matrix.column_count <= limits.dense_inverse;
  return std::make_unique<DirectSolver>(device, matrix, is_dense);
}

}  // namespace tercet::bdf

#define EIGEN_DONT_VECTORIZE  // the same bits for any SIMD width, and a quicker build
#include <Eigen/SparseCholesky>
#include <numeric>

#include "apps/bdf/solvers/multigrid/row_solvers.h"
#include "common/device/launch.h"
#include "modules/bdf_coarse.h"

namespace tercet::bdf {
namespace {

// The host solves with the factors. A GPU multiplies by its rows of the inverse.
class DirectSolver final : public RowSolver {
 public:
  DirectSolver(Device& device, const Communicator& world, const SparseMatrix& matrix,
               const Dealt& dealt, bool is_dense)
      : device_(device),
        world_(world),
        is_dense_(is_dense),
        size_(matrix.column_count),
        arrivals_(dealt.size()) {
    std::iota(arrivals_.begin(), arrivals_.end(), 0);
    const auto rank_of = [&](int row) { return dealt[static_cast<std::size_t>(row)]; };
    std::ranges::sort(arrivals_, {}, [&](int row) { return std::pair(rank_of(row), row); });
    std::ranges::copy(std::ranges::equal_range(arrivals_, world.rank(), {}, rank_of),
                      std::back_inserter(own_));
    if (size_ == 0) return;
    factorise(matrix);
    if (is_dense) invert();
  }

  void solve(Buffer<double>& right_side, Buffer<double>& solution) override {
    if (size_ == 0) return;
    if (!is_dense_) {
      const Eigen::VectorXd all = factors_.solve(gathered(right_side));
      std::vector<double> own;
      own.reserve(own_.size());
      for (const int row : own_) own.push_back(all(row));
      solution.write(own);
      return;
    }
    if (world_.size() > 1)
      whole_.write({gathered(right_side).data(), static_cast<std::size_t>(size_)});
    launch<dense_product>(
        device_,
        Teams{.count = solution.size(), .size = 64, .points = inverse_.size(), .array_share = 1},
        size_, inverse_, world_.size() > 1 ? whole_ : right_side, solution);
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
    for (const int row : own_) {
      const Eigen::VectorXd values = factors_.solve(Eigen::VectorXd::Unit(size_, row));
      for (const double value : values) rows.push_back(static_cast<float>(value));
    }
    inverse_ = {device_, rows};
    whole_ = {device_, Index{size_}};
  }

  [[nodiscard]] Eigen::VectorXd gathered(const Buffer<double>& own) const {
    Eigen::VectorXd all(size_);
    auto row = arrivals_.begin();
    for (const double value : world_.gather(own.to_vector())) all(*row++) = value;
    return all;
  }

  Device& device_;
  const Communicator& world_;
  bool is_dense_;
  int size_;
  std::vector<int> arrivals_;  // the rows of one rank after another
  std::vector<int> own_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors_;
  Buffer<float> inverse_;
  Buffer<double> whole_;
};

}  // namespace

std::unique_ptr<RowSolver> make_direct_solver(Device& device, const Communicator& world,
                                              const SparseMatrix& matrix, const Dealt& dealt,
                                              CoarseLimits limits) {
  const bool is_dense = device.shape().many_lanes && matrix.column_count <= limits.dense_inverse;
  return std::make_unique<DirectSolver>(device, world, matrix, dealt, is_dense);
}

}  // namespace tercet::bdf

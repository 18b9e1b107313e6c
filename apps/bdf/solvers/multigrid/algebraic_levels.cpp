// A V-cycle of algebraic multigrid on hypre's levels, with each level's rows dealt to the ranks.
#include <map>
#include <numeric>
#include <set>

#include "apps/bdf/solvers/multigrid/chebyshev.h"
#include "apps/bdf/solvers/multigrid/coarsening.h"
#include "apps/bdf/solvers/multigrid/row_solvers.h"
#include "common/device/launch.h"
#include "common/halo/halo_exchange.h"
#include "modules/bdf_coarse.h"
#include "modules/gather.h"

namespace tercet::bdf {
namespace {

// One rank's rows of a matrix, and the exchange that brings the columns which they need.
class DealtMatrix {
 public:
  DealtMatrix(Device& device, const Communicator& world, const SparseMatrix& matrix,
              const Dealt& rows, const Dealt& columns)
      : device_(device), halo_(device, world, store(world.rank(), matrix, rows, columns), 1) {}

  // result = M x, or result -= M x
  void multiply(Buffer<double>& x, Buffer<double>& result, bool subtract = false) {
    halo_.start({&x, 1});
    halo_.finish({&received_, 1});
    Teams teams = teams_sharing(device_, result.size());
    teams.array_share = 1;
    launch<sparse_product>(device_, teams, result.size(), subtract ? 1 : 0, starts_, columns_,
                           values_, x, received_, result);
  }

 private:
  std::vector<HaloLink> store(int rank, const SparseMatrix& matrix, const Dealt& rows,
                              const Dealt& columns) {
    std::vector<int> places(columns.size());  // in x, or as sparse_product() names received values
    for (std::size_t column = 0, own = 0; column < columns.size(); ++column) {
      if (columns[column] == rank) places[column] = static_cast<int>(own++);
    }
    std::map<int, std::array<std::set<std::size_t>, 2>>
        traded;  // columns sent and received, by rank
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const SparseMatrix::Entry entry : matrix.rows[row]) {
        const auto column = static_cast<std::size_t>(entry.column);
        if (rows[row] == columns[column]) continue;
        if (columns[column] == rank) traded[rows[row]][0].insert(column);
        if (rows[row] == rank) traded[columns[column]][1].insert(column);
      }
    }
    std::vector<HaloLink> links;
    int received = 0;
    for (const auto& [other, lists] : traded) {
      HaloLink& link = links.emplace_back(HaloLink{.rank = other});
      for (const std::size_t column : lists[0]) link.send.push_back(places[column]);
      for (const std::size_t column : lists[1]) {
        link.receive.push_back(received);
        places[column] = -1 - received++;
      }
    }
    std::vector<Index> starts{0};
    std::vector<int> own_columns;
    std::vector<double> values;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] != rank) continue;
      for (const auto [column, value] : matrix.rows[row]) {
        own_columns.push_back(places[static_cast<std::size_t>(column)]);
        values.push_back(value);
      }
      starts.push_back(std::ssize(values));
    }
    starts_ = {device_, starts};
    columns_ = {device_, own_columns};
    values_ = {device_, values};
    received_ = {device_, Index{received}};
    return links;
  }

  Device& device_;
  Buffer<Index> starts_;
  Buffer<int> columns_;
  Buffer<double> values_, received_;
  HaloExchange halo_;
};

SparseMatrix transposed(const SparseMatrix& matrix) {
  SparseMatrix result{.column_count = static_cast<int>(matrix.rows.size())};
  result.rows.resize(static_cast<std::size_t>(matrix.column_count));
  for (int row = 0; row < result.column_count; ++row) {
    for (const auto [column, value] : matrix.rows[static_cast<std::size_t>(row)])
      result.rows[static_cast<std::size_t>(column)].push_back({row, value});
  }
  return result;
}

// A coarse row goes with the fine one that takes most of its value.
Dealt dealt_beside(const SparseMatrix& restriction, const Dealt& fine) {
  Dealt coarse;
  for (const auto& entries : restriction.rows) {
    const int nearest = std::ranges::max(entries, {}, &SparseMatrix::Entry::value).column;
    coarse.push_back(fine[static_cast<std::size_t>(nearest)]);
  }
  return coarse;
}

// 1 over the sum of each row's magnitudes, with which no eigenvalue of S A exceeds 1.
std::vector<double> safe_scaling(const SparseMatrix& matrix, const Dealt& dealt, int rank) {
  std::vector<double> scaling;
  for (std::size_t row = 0; row < dealt.size(); ++row) {
    if (dealt[row] != rank) continue;
    double sum = 0;
    for (const SparseMatrix::Entry entry : matrix.rows[row]) sum += std::abs(entry.value);
    scaling.push_back(1 / sum);
  }
  return scaling;
}

std::unique_ptr<RowSolver> solver_on(Device& device, const Communicator& world,
                                     const SparseMatrix& matrix, const Dealt& dealt,
                                     std::span<const CoarserLevel> coarser, CoarseLimits limits);

class AlgebraicLevel final : public RowSolver {
 public:
  AlgebraicLevel(Device& device, const Communicator& world, const SparseMatrix& matrix,
                 const Dealt& dealt, std::span<const CoarserLevel> coarser, CoarseLimits limits)
      : device_(device),
        matrix_(device, world, matrix, dealt, dealt),
        scaling_(device, safe_scaling(matrix, dealt, world.rank())),
        direction_(device, scaling_.size()) {
    const CoarserLevel& next = coarser.front();
    const SparseMatrix restriction = transposed(next.prolongation);
    const Dealt coarse = dealt_beside(restriction, dealt);
    down_ = std::make_unique<DealtMatrix>(device, world, restriction, coarse, dealt);
    up_ = std::make_unique<DealtMatrix>(device, world, next.prolongation, dealt, coarse);
    coarse_residual_ = {device, Index{std::ranges::count(coarse, world.rank())}};
    coarse_solution_ = {device, coarse_residual_.size()};
    next_ = solver_on(device, world, next.matrix, coarse, coarser.subspan(1), limits);
  }

  void solve(Buffer<double>& residual, Buffer<double>& solution) override {
    for (int j = 0; j < smoothing; ++j) {
      smooth(j, j == 0, false, residual, solution);
      matrix_.multiply(direction_, residual, true);
    }
    down_->multiply(residual, coarse_residual_);
    next_->solve(coarse_residual_, coarse_solution_);
    up_->multiply(coarse_solution_, direction_);
    for (int j = 0; j < smoothing; ++j) {
      matrix_.multiply(direction_, residual, true);
      smooth(j, false, j == 0, residual, solution);
    }
  }

  [[nodiscard]] bool uses_host() const override { return next_->uses_host(); }

 private:
  static constexpr int smoothing = 2;

  void smooth(int j, bool is_first, bool adds_correction, const Buffer<double>& residual,
              Buffer<double>& solution) {
    const ChebyshevStep step(j, 1);
    const SparseStepOf<double> op{.keep = step.keep,
                                  .gain = step.gain,
                                  .is_first = is_first ? 1 : 0,
                                  .carry = adds_correction ? 1 : 0,
                                  .scaling = scaling_,
                                  .residual = residual,
                                  .direction = direction_,
                                  .solution = solution};
    launch<sparse_direction>(device_, teams_sharing(device_, solution.size()), solution.size(), op);
  }

  Device& device_;
  DealtMatrix matrix_;
  std::unique_ptr<DealtMatrix> down_, up_;
  Buffer<double> scaling_, direction_, coarse_residual_, coarse_solution_;
  std::unique_ptr<RowSolver> next_;
};

// Every rank gathers the right-hand side, solves this level and all coarser ones alone, and keeps
// its own rows.
class GatheredLevel final : public RowSolver {
 public:
  GatheredLevel(Device& device, const Communicator& world, const SparseMatrix& matrix,
                const Dealt& dealt, std::span<const CoarserLevel> coarser, CoarseLimits limits)
      : device_(device),
        world_(world),
        arrivals_(dealt.size()),
        right_side_(device, std::ssize(dealt)),
        solution_(device, std::ssize(dealt)),
        whole_(solver_on(device, alone_, matrix, Dealt(dealt.size()), coarser, limits)) {
    std::iota(arrivals_.begin(), arrivals_.end(), 0);
    std::ranges::sort(arrivals_, {}, [&](std::size_t row) { return std::pair(dealt[row], row); });
    std::vector<int> moves;
    for (int row = 0, own = 0; const int rank : dealt) {
      if (rank == world.rank()) moves.insert(moves.end(), {row, own++});
      ++row;
    }
    to_own_ = {device, moves};
  }

  void solve(Buffer<double>& right_side, Buffer<double>& solution) override {
    std::vector<double> all(arrivals_.size());
    for (auto row = arrivals_.begin(); const double value : world_.gather(right_side.to_vector()))
      all[*row++] = value;
    right_side_.write(all);
    whole_->solve(right_side_, solution_);
    const Halt never;
    launch<move_values>(device_, teams_sharing(device_, solution.size()), solution.size(), never,
                        to_own_, solution_, solution);
  }

  [[nodiscard]] bool uses_host() const override { return true; }

 private:
  Device& device_;
  const Communicator& world_;
  Communicator alone_{Communicator::Alone()};
  std::vector<std::size_t> arrivals_;  // the rows of one rank after another
  Buffer<int> to_own_;                 // as move_values() takes them
  Buffer<double> right_side_, solution_;
  std::unique_ptr<RowSolver> whole_;
};

std::unique_ptr<RowSolver> solver_on(Device& device, const Communicator& world,
                                     const SparseMatrix& matrix, const Dealt& dealt,
                                     std::span<const CoarserLevel> coarser, CoarseLimits limits) {
  const bool is_large = world.any(
      matrix.column_count > (device.shape().many_lanes ? limits.gathered_on_gpu : limits.gathered));
  if (world.size() > 1 && (coarser.empty() || !is_large))
    return std::make_unique<GatheredLevel>(device, world, matrix, dealt, coarser, limits);
  if (coarser.empty()) return make_direct_solver(device, matrix, limits);
  return std::make_unique<AlgebraicLevel>(device, world, matrix, dealt, coarser, limits);
}

}  // namespace

std::unique_ptr<RowSolver> make_row_solver(Device& device, const Communicator& world,
                                           const SparseMatrix& matrix, const Dealt& dealt,
                                           CoarseLimits limits) {
  std::vector<CoarserLevel> coarser;
  if (matrix.column_count > (device.shape().many_lanes ? limits.dense_inverse : limits.factors))
    world.together([&] { coarser = coarser_levels(matrix, limits.coarsest); });
  return solver_on(device, world, matrix, dealt, coarser, limits);
}

}  // namespace tercet::bdf

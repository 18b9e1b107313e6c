// Only BoomerAMG's set-up is used, and only its internal header gives the levels.
#include <_hypre_parcsr_ls.h>
#include <fmt/format.h>
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "apps/bdf/solvers/multigrid/coarsening.h"
#include "common/base/error.h"

namespace tercet::bdf {
namespace {

using Environment = std::map<std::string, std::string>;

Environment read_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

void restore_environment(const Environment& earlier) {
  for (const auto& [name, value] : read_environment()) {
    if (!earlier.contains(name)) unsetenv(name.c_str());
  }
  for (const auto& [name, value] : earlier) setenv(name.c_str(), value.c_str(), 1);
}

// MPI for a process that has no fellows, and so has not started it.
class LoneMpi {
 public:
  LoneMpi() {
    const Environment earlier = read_environment();
#ifdef OPEN_MPI
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);  // no daemon, so no ssh
    setenv("OMPI_MCA_pml", "ob1", 1);                   // no search for a network
    setenv("OMPI_MCA_btl", "self", 1);
    unsetenv("SLURM_STEP_ID");  // or it aborts under an srun that offers no PMI
#endif
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    // MPI adds variables too, by which this process and its children would seem to be in a job.
    restore_environment(earlier);
  }
  LoneMpi(const LoneMpi&) = delete;
  LoneMpi& operator=(const LoneMpi&) = delete;
  ~LoneMpi() { MPI_Finalize(); }
};

// MPI can start only once, so it then lasts until the process exits.
void ensure_mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended != 0) throw RunError("hypre needs MPI, which has already ended");
  if (started == 0) static const LoneMpi until_exit;
}

// On the host and in one thread, however hypre was built: its other paths give other levels.
class SerialHypre {
 public:
  SerialHypre() {
    ensure_mpi_is_running();
    omp_set_num_threads(1);
    HYPRE_Init();
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
    HYPRE_ClearAllErrors();
  }
  SerialHypre(const SerialHypre&) = delete;
  SerialHypre& operator=(const SerialHypre&) = delete;
  ~SerialHypre() {
    HYPRE_Finalize();
    omp_set_num_threads(earlier_threads_);
  }

 private:
  int earlier_threads_ = omp_get_max_threads();
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

// hypre's error flags accumulate, so one check covers all the calls before it.
void expect_no_error(std::string_view action) {
  if (const HYPRE_Int flags = HYPRE_GetError(); flags != 0) {
    throw RunError(fmt::format("hypre could not {} (error {})", action, flags));
  }
}

Owned<HYPRE_ParCSRMatrix> to_hypre(const SparseMatrix& matrix) {
  std::size_t entry_count = 0;
  for (const auto& row : matrix.rows) entry_count += row.size();
  if (std::cmp_greater(entry_count, std::numeric_limits<HYPRE_Int>::max())) {
    throw RunError(
        fmt::format("a matrix of {} entries needs a hypre with 64-bit integers", entry_count));
  }
  const HYPRE_Int size = matrix.column_count;
  Owned<HYPRE_ParCSRMatrix> copy(
      hypre_ParCSRMatrixCreate(MPI_COMM_SELF, size, size, nullptr, nullptr, 0,
                               static_cast<HYPRE_Int>(entry_count), 0),
      HYPRE_ParCSRMatrixDestroy);
  HYPRE_ParCSRMatrixInitialize(copy.get());
  expect_no_error("store the matrix");
  hypre_CSRMatrix* local = hypre_ParCSRMatrixDiag(copy);
  HYPRE_Int* row_start = hypre_CSRMatrixI(local);
  HYPRE_Int next = 0;
  for (const auto& row : matrix.rows) {
    for (const auto& [column, value] : row) {
      hypre_CSRMatrixJ(local)[next] = column;
      hypre_CSRMatrixData(local)[next++] = value;
    }
    *++row_start = next;
  }
  hypre_CSRMatrixReorder(local);  // BoomerAMG takes a row's first entry for the diagonal
  return copy;
}

SparseMatrix from_hypre(const hypre_ParCSRMatrix* matrix) {
  const hypre_CSRMatrix* local = hypre_ParCSRMatrixDiag(matrix);
  SparseMatrix copy;
  copy.column_count = static_cast<int>(hypre_CSRMatrixNumCols(local));
  copy.rows.resize(static_cast<std::size_t>(hypre_CSRMatrixNumRows(local)));
  const HYPRE_Int* row_start = hypre_CSRMatrixI(local);
  for (auto& row : copy.rows) {
    row.reserve(static_cast<std::size_t>(row_start[1] - row_start[0]));
    for (HYPRE_Int k = row_start[0]; k < row_start[1]; ++k) {
      row.push_back({static_cast<int>(hypre_CSRMatrixJ(local)[k]), hypre_CSRMatrixData(local)[k]});
    }
    std::ranges::sort(row, {}, &SparseMatrix::Entry::column);
    ++row_start;
  }
  return copy;
}

Owned<HYPRE_ParVector> zero_vector(HYPRE_Int size) {
  Owned<HYPRE_ParVector> vector(hypre_ParVectorCreate(MPI_COMM_SELF, size, nullptr),
                                HYPRE_ParVectorDestroy);
  HYPRE_ParVectorInitialize(vector.get());
  return vector;
}

Owned<HYPRE_Solver> make_boomer_amg(int most_rows) {
  constexpr HYPRE_Int hmis = 10, extended_plus_e = 18, jacobi = 0, on_coarsest_level = 3;
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxCoarseSize(amg, std::max(most_rows, 1));
  HYPRE_BoomerAMGSetCoarsenType(amg, hmis);
  // Stretched trilinear elements give weak neighbours up to half of a row's largest coupling.
  HYPRE_BoomerAMGSetStrongThreshold(amg, 0.7);
  HYPRE_BoomerAMGSetMaxRowSum(amg, 1);  // or flat elements at an outflow get no interpolation
  HYPRE_BoomerAMGSetInterpType(amg, extended_plus_e);
  HYPRE_BoomerAMGSetPMaxElmts(amg, 4);
  // Its smoothers never run, and this one takes no time to set up.
  HYPRE_BoomerAMGSetRelaxType(amg, jacobi);
  HYPRE_BoomerAMGSetCycleRelaxType(amg, jacobi, on_coarsest_level);
  return {amg, HYPRE_BoomerAMGDestroy};
}

}  // namespace

bool hypre_is_built_in() { return true; }

std::vector<CoarserLevel> coarser_levels(const SparseMatrix& matrix, int most_rows) {
  if (std::cmp_less_equal(matrix.rows.size(), most_rows)) return {};
  const SerialHypre hypre;
  const auto finest = to_hypre(matrix);
  const auto right_side = zero_vector(matrix.column_count);
  const auto solution = zero_vector(matrix.column_count);
  const auto amg = make_boomer_amg(most_rows);
  HYPRE_BoomerAMGSetup(amg.get(), finest.get(), right_side.get(), solution.get());
  expect_no_error("coarsen the matrix");

  const auto* hierarchy = reinterpret_cast<const hypre_ParAMGData*>(amg.get());
  std::vector<CoarserLevel> levels;
  for (HYPRE_Int level = 1; level < hypre_ParAMGDataNumLevels(hierarchy); ++level) {
    levels.push_back({.prolongation = from_hypre(hypre_ParAMGDataPArray(hierarchy)[level - 1]),
                      .matrix = from_hypre(hypre_ParAMGDataAArray(hierarchy)[level])});
  }
  return levels;
}

}  // namespace tercet::bdf

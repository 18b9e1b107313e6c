#include "apps/bdf/solvers/multigrid/coarse_level.h"

#include <utility>

#include "apps/bdf/sem/element_shape.h"
#include "common/device/launch.h"
#include "common/mesh/disjoint_sets.h"
#include "modules/bdf_coarse.h"

namespace tercet::bdf {
namespace {

constexpr int element_corners = 8;

// I^T A I. The trilinear functions lie in the element's space, so their derivatives are exact.
Matrix galerkin_matrix(const Nodes& nodes, int element) {
  const ElementShape shape(nodes, element);
  Matrix sums(element_corners, element_corners);
  for (int point = 0; point < nodes.points(); ++point) {
    const PointMetrics& metrics = shape.at(point);
    const Triple at = point_indices(point, nodes.basis().size());
    std::array<Point, element_corners> gradients{};  // times J
    for (int corner = 0; Point & gradient : gradients) {
      const Triple end = point_indices(corner++, 2);
      const auto slope = [&](std::size_t d) { return end[d] - 0.5; };
      const auto value = [&](std::size_t d) { return 0.5 + slope(d) * nodes.basis().node(at[d]); };
      for (std::size_t a = 0; a < 3; ++a)
        gradient =
            gradient + slope(a) * value((a + 1) % 3) * value((a + 2) % 3) * metrics.cofactors[a];
    }
    const double factor = metrics.weight / metrics.jacobian;
    for (int r = 0; const Point row : gradients) {
      for (int c = 0; const Point column : gradients) sums(r, c++) += factor * dot(row, column);
      ++r;
    }
  }
  return sums;
}

// What every rank learns of each element. A vertex is named by the global index of its first copy.
struct CoarseElement {
  Index number, rank;
  std::array<Index, element_corners> vertices;  // -1 if masked
  std::array<double, element_corners * element_corners> matrix;
};

// In order of number.
std::vector<CoarseElement> all_elements(const Space& finest, const Nodes& corners,
                                        const FaceMask& mask, double unit) {
  std::vector<CoarseElement> own;
  for (int e = 0; e < corners.elements(); ++e) {
    CoarseElement& element = own.emplace_back(
        CoarseElement{corners.topology().element(e).number, finest.world().rank()});
    for (ElementPoint at{e, 0}; Index & vertex : element.vertices) {
      vertex = mask.covers(at, 1) ? -1 : corners.global_index(corners.first_copy(at));
      ++at.point;
    }
    std::ranges::transform(galerkin_matrix(finest.nodes(), e).values(), element.matrix.begin(),
                           [&](double value) { return value / unit; });
  }
  std::vector<CoarseElement> all = finest.world().gather(own);
  std::ranges::sort(all, {}, &CoarseElement::number);
  return all;
}

// The row of each first copy by its global index, and otherwise -1. Every connected piece of the
// mesh that has no masked vertex leaves out its first, which fixes the constant there.
std::vector<int> number_rows(std::span<const CoarseElement> elements, Dealt& dealt) {
  const auto masked = static_cast<int>(element_corners * elements.size());
  const auto name_of = [&](Index vertex) { return vertex < 0 ? masked : static_cast<int>(vertex); };
  DisjointSets pieces(element_corners * elements.size() + 1);
  for (const CoarseElement& element : elements) {
    for (const Index vertex : element.vertices)
      pieces.unite(name_of(vertex), name_of(element.vertices[0]));
  }
  const std::vector<int> least = std::move(pieces).least_members();
  std::vector<int> rows(least.size() - 1, -1);
  for (std::size_t name = 0; name < rows.size(); ++name) {
    const CoarseElement& element = elements[name / element_corners];
    const bool is_first_copy =
        std::cmp_equal(name_of(element.vertices[name % element_corners]), name);
    const bool is_fixed = std::cmp_equal(least[name], name) && least[name] != least.back();
    if (!is_first_copy || is_fixed) continue;
    rows[name] = static_cast<int>(dealt.size());
    dealt.push_back(static_cast<int>(element.rank));
  }
  return rows;
}

SparseMatrix assembled(std::span<const CoarseElement> elements, std::span<const int> rows,
                       std::size_t count) {
  SparseMatrix matrix{static_cast<int>(count),
                      std::vector<std::vector<SparseMatrix::Entry>>(count)};
  const auto row_of = [&](Index vertex) {
    return vertex < 0 ? -1 : rows[static_cast<std::size_t>(vertex)];
  };
  for (const CoarseElement& element : elements) {
    for (std::size_t k = 0; k < element.matrix.size(); ++k) {
      const int row = row_of(element.vertices[k / element_corners]);
      const int column = row_of(element.vertices[k % element_corners]);
      if (row < 0 || column < 0) continue;
      auto& entries = matrix.rows[static_cast<std::size_t>(row)];
      auto entry = std::ranges::lower_bound(entries, column, {}, &SparseMatrix::Entry::column);
      if (entry == entries.end() || entry->column != column)
        entry = entries.insert(entry, {column, 0});
      entry->value += element.matrix[k];
    }
  }
  return matrix;
}

}  // namespace

Index CoarseLevel::most_elements() {
  return most_mpi_values / Index{sizeof(CoarseElement) / sizeof(double)};
}

CoarseLevel::CoarseLevel(const Space& finest, Space& of_corners, const FaceMask& mask, double unit,
                         CoarseLimits limits)
    : LevelFields(of_corners, mask) {
  const Nodes& corners = space.nodes();
  Device& device = space.device();
  Dealt dealt;
  std::vector<int> addresses, own_rows(static_cast<std::size_t>(space.layout().stride), -1);
  const SparseMatrix matrix = [&] {
    const std::vector<CoarseElement> elements = all_elements(finest, corners, mask, unit);
    const std::vector<int> rows = number_rows(elements, dealt);
    corners.for_each_point([&](ElementPoint at) {
      if (rows[static_cast<std::size_t>(corners.global_index(at))] < 0) return;
      own_rows[static_cast<std::size_t>(space.address(at))] = static_cast<int>(addresses.size());
      addresses.push_back(space.address(at));
    });
    return assembled(elements, rows, dealt.size());
  }();
  addresses_ = {device, addresses};
  rows_ = {device, own_rows};
  right_side_ = {device, addresses_.size()};
  row_solution_ = {device, addresses_.size()};
  solver_ = make_row_solver(device, space.world(), matrix, dealt, limits);
  // Only a vertex's first copy gets its value, so the sum of its copies needs no weight.
  std::vector<double> values = space.download(weights);
  for (double& weight : values) weight = weight > 0 ? 1 : 0;
  space.upload(values, weights);
}

void CoarseLevel::solve() {
  Device& device = space.device();
  launch<corners_to_rows>(device, teams_sharing(device, addresses_.size()), addresses_.size(),
                          addresses_, residual, right_side_);
  solver_->solve(right_side_, row_solution_);
  launch<rows_to_corners>(device, teams_sharing(device, rows_.size()), rows_.size(), rows_,
                          row_solution_, direction);
  space.sum_copies(direction);
}

}  // namespace tercet::bdf

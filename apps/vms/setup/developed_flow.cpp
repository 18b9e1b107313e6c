#include "apps/vms/setup/developed_flow.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "apps/vms/deck/harmonics.h"
#include "apps/vms/setup/spread_matrix.h"
#include "common/reduce/host_sums.h"

namespace tercet::vms {
namespace {

using NodeValues = std::vector<double>;

NodeValues real_or_imaginary(const FaceFlow& values, bool is_imaginary) {
  NodeValues parts(values.size());
  std::ranges::transform(values, parts.begin(),
                         [&](auto value) { return is_imaginary ? value.imag() : value.real(); });
  return parts;
}

// A linear map of real values, applied to real or complex ones.
NodeValues map_parts(const auto& map, const NodeValues& values) { return map(values); }
FaceFlow map_parts(const auto& map, const FaceFlow& values) {
  const NodeValues real = map(real_or_imaginary(values, false)),
                   imaginary = map(real_or_imaginary(values, true));
  FaceFlow image(real.size());
  for (std::size_t k = 0; k < image.size(); ++k) image[k] = {real[k], imaginary[k]};
  return image;
}

// a b, with its fma spelt out. Left to itself, GCC's vectoriser fuses complex products in some
// places and not in others, whatever -ffp-contract says.
Complex times(Complex a, Complex b) {
  return {std::fma(a.real(), b.real(), -a.imag() * b.imag()),
          std::fma(a.real(), b.imag(), a.imag() * b.real())};
}
double times(double a, double b) { return a * b; }

// Exact, and without conjugates.
template <class Number>
Number inner(const std::vector<Number>& a, const std::vector<Number>& b,
             const Communicator& world) {
  HostSums sums(2);
  for (std::size_t k = 0; k < a.size(); ++k) {
    const Number term = times(a[k], b[k]);
    sums.add(0, std::real(term));
    if (std::imag(term) != 0) sums.add(1, std::imag(term));
  }
  const std::vector<double> parts = std::move(sums).over_all_ranks(world);
  if constexpr (std::is_same_v<Number, Complex>) return {parts[0], parts[1]};
  return parts[0];
}

// Solves (K + shift M) phi = M 1, where the lumped masses M are the loads. With M as the
// preconditioner and no conjugates, these are Lanczos's steps for a real matrix plus a shift, and
// cannot break down.
template <class Number>
std::vector<Number> conjugate_gradients(SpreadMatrix& matrix, Number shift,
                                        const Communicator& world) {
  const NodeValues& masses = matrix.loads();
  const std::size_t size = masses.size();
  std::vector<Number> phi(size), residual(masses.begin(), masses.end()), direction(size),
      scaled(size);
  Number squared = 1;
  double enough = 0;
  for (Index iteration = 0; iteration < 100 + 10 * matrix.size(); ++iteration) {
    for (std::size_t k = 0; k < size; ++k) scaled[k] = residual[k] / masses[k];
    const Number previous = std::exchange(squared, inner(residual, scaled, world));
    if (iteration == 0) enough = 1e-22 * std::abs(squared);
    if (std::abs(squared) <= enough) break;
    const Number kept = squared / previous;
    for (std::size_t k = 0; k < size; ++k) direction[k] = scaled[k] + times(kept, direction[k]);
    std::vector<Number> image =
        map_parts([&](const NodeValues& part) { return matrix.times(part); }, direction);
    for (std::size_t k = 0; k < size; ++k) image[k] += times(shift * masses[k], direction[k]);
    const Number step = squared / inner(direction, image, world);
    for (std::size_t k = 0; k < size; ++k) {
      phi[k] += times(direction[k], step);
      residual[k] -= times(step, image[k]);
    }
  }
  return phi;
}

// Those of the nodes that this rank owns. A row's entries and their order follow from the order of
// the face's triangles alone. `numbers` has each node's row, or -1 on the rim. A facet's
// stiffness matrix has the entries e_a . e_b/(4 A), and each of its nodes the load A/3.
std::vector<SpreadMatrix::Row> stiffness_rows(const FacePatch& patch,
                                              const std::vector<Index>& numbers, Index first,
                                              Index count) {
  std::vector<SpreadMatrix::Row> rows(static_cast<std::size_t>(count));
  for (const Facet& facet : patch.facets()) {
    for (std::size_t a = 0; a < 3; ++a) {
      if (!patch.owns(facet.nodes[a]) || numbers[facet.nodes[a]] < 0) continue;
      auto& [load, entries] = rows[static_cast<std::size_t>(numbers[facet.nodes[a]] - first)];
      load += norm(facet.area) / 3;
      for (std::size_t b = 0; b < 3; ++b) {
        const Index column = numbers[facet.nodes[b]];
        const double value = dot(facet.edges[a], facet.edges[b]) / (4 * norm(facet.area));
        if (column < 0 || value == 0) continue;
        auto entry = std::ranges::find(entries, column, &std::pair<Index, double>::first);
        if (entry == entries.end()) entry = entries.emplace(entry, column, 0);
        entry->second += value;
      }
    }
  }
  return rows;
}

}  // namespace

// The work grows as the cube of the inlet's width, as the mesh does, so all ranks share it and not
// only those at the inlet.
std::vector<FaceFlow> developed_flows(const FacePatch& patch, const NodeValues& off_rim,
                                      std::span<const double> frequencies) {
  std::vector<std::size_t> own_nodes;
  for (std::size_t node = 0; node < off_rim.size(); ++node) {
    if (patch.owns(node) && off_rim[node] != 0) own_nodes.push_back(node);
  }
  const RowRange range(std::ssize(own_nodes), patch.world());
  std::vector<Index> own_rows(own_nodes.size());
  std::iota(own_rows.begin(), own_rows.end(), range.first);
  const auto at_all_nodes = [&](const auto& own_values, double on_rim) {
    NodeValues values(off_rim.size(), on_rim);
    for (std::size_t k = 0; k < own_nodes.size(); ++k)
      values[own_nodes[k]] = static_cast<double>(own_values[k]);
    return patch.from_owners(values);
  };
  std::vector<Index> numbers(off_rim.size());
  std::ranges::transform(at_all_nodes(own_rows, -1), numbers.begin(),
                         [](double number) { return static_cast<Index>(number); });

  SpreadMatrix matrix(stiffness_rows(patch, numbers, range.first, std::ssize(own_rows)), range,
                      patch.world());
  const auto on_patch = [&](const NodeValues& phi) {
    return at_all_nodes(matrix.values_in(own_rows, phi), 0);
  };
  const NodeValues steady = on_patch(conjugate_gradients(matrix, 0.0, patch.world()));
  std::vector<FaceFlow> flows{FaceFlow(steady.begin(), steady.end())};
  for (const double frequency : frequencies)
    flows.push_back(
        map_parts(on_patch, conjugate_gradients(matrix, Complex(0, frequency), patch.world())));
  return flows;
}

}  // namespace tercet::vms

#include "apps/vms/setup/developed_flow.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "apps/vms/setup/spread_matrix.h"

namespace tercet::vms {
namespace {

using NodeValues = std::vector<double>;

// A facet's stiffness matrix has the entries e_a . e_b/(4 A), and each of its nodes the load A/3.
double stiffness_factor(const Facet& facet) { return 0.25 / norm(facet.area); }
double load_of(const Facet& facet) { return norm(facet.area) / 3; }

template <class Times, class Inner>
NodeValues conjugate_gradients(NodeValues residual, Index unknowns, const Times& times,
                               const Inner& inner) {
  NodeValues phi(residual.size());
  NodeValues direction = residual;
  double squared = inner(residual, residual);
  const double enough = 1e-26 * squared;
  for (Index iteration = 0; squared > enough && iteration < 10 * unknowns; ++iteration) {
    const NodeValues image = times(direction);
    const double step = squared / inner(direction, image);
    for (std::size_t k = 0; k < phi.size(); ++k) {
      phi[k] += step * direction[k];
      residual[k] -= step * image[k];
    }
    const double previous = std::exchange(squared, inner(residual, residual));
    for (std::size_t k = 0; k < phi.size(); ++k)
      direction[k] = residual[k] + squared / previous * direction[k];
  }
  return phi;
}

NodeValues real_or_imaginary(const FaceFlow& values, bool is_imaginary) {
  NodeValues parts(values.size());
  std::ranges::transform(values, parts.begin(),
                         [&](auto value) { return is_imaginary ? value.imag() : value.real(); });
  return parts;
}

// a b, with its fma spelt out. Left to itself, GCC's vectoriser fuses complex products in some
// places and not in others, whatever -ffp-contract says.
std::complex<double> fused_product(std::complex<double> a, std::complex<double> b) {
  return {std::fma(a.real(), b.real(), -a.imag() * b.imag()),
          std::fma(a.real(), b.imag(), a.imag() * b.real())};
}

// Solves (K + i k M) phi = M 1, where the lumped masses M are the loads. With M as the
// preconditioner and no conjugates, these are Lanczos's steps for a real matrix plus a shift, and
// cannot break down.
template <class Times, class Inner>
FaceFlow shifted_conjugate_gradients(const NodeValues& masses, double frequency, Index unknowns,
                                     const Times& times, const Inner& inner) {
  using Complex = std::complex<double>;
  const auto product = [&](const FaceFlow& a, const FaceFlow& b) {
    const NodeValues ar = real_or_imaginary(a, false), ai = real_or_imaginary(a, true),
                     br = real_or_imaginary(b, false), bi = real_or_imaginary(b, true);
    const std::array sums{inner(ar, br), inner(ai, bi), inner(ar, bi), inner(ai, br)};
    return Complex(sums[0] - sums[1], sums[2] + sums[3]);
  };
  const std::size_t size = masses.size();
  FaceFlow phi(size), residual(masses.begin(), masses.end()), direction(size), scaled(size),
      image(size);
  Complex squared = 1;
  double enough = 0;
  for (Index iteration = 0; iteration < 100 + 10 * unknowns; ++iteration) {
    for (std::size_t k = 0; k < size; ++k) scaled[k] = masses[k] > 0 ? residual[k] / masses[k] : 0;
    const Complex previous = std::exchange(squared, product(residual, scaled));
    if (iteration == 0) enough = 1e-20 * std::abs(squared);
    if (std::abs(squared) <= enough) break;
    const Complex kept = squared / previous;
    for (std::size_t k = 0; k < size; ++k)
      direction[k] = scaled[k] + fused_product(kept, direction[k]);
    const NodeValues real = times(real_or_imaginary(direction, false)),
                     imaginary = times(real_or_imaginary(direction, true));
    for (std::size_t k = 0; k < size; ++k)
      image[k] = Complex(real[k], imaginary[k]) + Complex(0, frequency * masses[k]) * direction[k];
    const Complex step = squared / product(direction, image);
    for (std::size_t k = 0; k < size; ++k) {
      phi[k] += fused_product(direction[k], step);
      residual[k] -= fused_product(step, image[k]);
    }
  }
  return phi;
}

// `to_patch` takes the solver's values to the nodes of the patch.
template <class Times, class Inner, class ToPatch>
std::vector<FaceFlow> solve_each(const NodeValues& loads, Index unknowns,
                                 std::span<const double> frequencies, const Times& times,
                                 const Inner& inner, const ToPatch& to_patch) {
  const NodeValues steady = to_patch(conjugate_gradients(loads, unknowns, times, inner));
  std::vector<FaceFlow> flows{FaceFlow(steady.begin(), steady.end())};
  for (const double frequency : frequencies) {
    const FaceFlow phi = shifted_conjugate_gradients(loads, frequency, unknowns, times, inner);
    const NodeValues real = to_patch(real_or_imaginary(phi, false)),
                     imaginary = to_patch(real_or_imaginary(phi, true));
    FaceFlow& flow = flows.emplace_back(real.size());
    for (std::size_t k = 0; k < flow.size(); ++k) flow[k] = {real[k], imaginary[k]};
  }
  return flows;
}

std::vector<FaceFlow> solve_at_root(const FacePatch& patch, const NodeValues& near_off_rim,
                                    std::span<const double> frequencies) {
  const std::pair<FacetMesh, NodeValues> whole = patch.whole_at_root(near_off_rim);
  const FacetMesh& face = whole.first;
  const NodeValues& off_rim = whole.second;
  NodeValues loads(off_rim.size());
  for (const Facet& facet : face.facets) {
    for (const std::size_t node : facet.nodes) loads[node] += off_rim[node] * load_of(facet);
  }
  std::vector<double> factors(face.facets.size());
  std::ranges::transform(face.facets, factors.begin(), stiffness_factor);
  const auto times = [&](const NodeValues& phi) {
    NodeValues product(phi.size());
    for (std::size_t k = 0; const Facet& facet : face.facets) {
      Point sum{};
      for (std::size_t b = 0; b < 3; ++b) sum = sum + phi[facet.nodes[b]] * facet.edges[b];
      sum = factors[k++] * sum;
      for (std::size_t a = 0; a < 3; ++a)
        product[facet.nodes[a]] += off_rim[facet.nodes[a]] * dot(facet.edges[a], sum);
    }
    return product;
  };
  const auto inner = [](const NodeValues& a, const NodeValues& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<RemoteValues::Address> addresses;
  addresses.reserve(patch.near().mesh_nodes.size());
  for (const Index node : patch.near().mesh_nodes) addresses.push_back({0, node});
  const auto place_of = [&](Index node) { return face.patch_nodes.at(node); };
  RemoteValues from_root(patch.world(), addresses, place_of);
  return solve_each(loads, std::ssize(off_rim), frequencies, times, inner,
                    [&](const NodeValues& phi) { return from_root.fetch(phi); });
}

// Those of the nodes that this rank owns. A row's entries and their order follow from the order of
// the face's triangles alone. `numbers` has each node's row, or -1 on the rim.
std::vector<SpreadMatrix::Row> stiffness_rows(const FacePatch& patch,
                                              const std::vector<Index>& numbers, Index first,
                                              Index count) {
  std::vector<SpreadMatrix::Row> rows(static_cast<std::size_t>(count));
  for (const Facet& facet : patch.near().facets) {
    for (std::size_t a = 0; a < 3; ++a) {
      if (!patch.owns(facet.nodes[a]) || numbers[facet.nodes[a]] < 0) continue;
      auto& [load, entries] = rows[static_cast<std::size_t>(numbers[facet.nodes[a]] - first)];
      load += load_of(facet);
      for (std::size_t b = 0; b < 3; ++b) {
        const Index column = numbers[facet.nodes[b]];
        const double value = stiffness_factor(facet) * dot(facet.edges[a], facet.edges[b]);
        if (column < 0 || value == 0) continue;
        auto entry = std::ranges::find(entries, column, &std::pair<Index, double>::first);
        if (entry == entries.end()) entry = entries.emplace(entry, column, 0);
        entry->second += value;
      }
    }
  }
  return rows;
}

// The work grows as the cube of the inlet's width, as the mesh does, so all ranks share it and not
// only those at the inlet.
std::vector<FaceFlow> solve_on_all_ranks(const FacePatch& patch, const NodeValues& off_rim,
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
  return solve_each(
      matrix.loads(), range.total, frequencies,
      [&](const NodeValues& x) { return matrix.times(x); },
      [&](const NodeValues& a, const NodeValues& b) { return matrix.inner(a, b); },
      [&](const NodeValues& phi) { return at_all_nodes(matrix.values_in(own_rows, phi), 0); });
}

}  // namespace

std::vector<FaceFlow> developed_flows(const FacePatch& patch, const std::vector<double>& off_rim,
                                      std::span<const double> frequencies) {
  return patch.is_small() ? solve_at_root(patch, off_rim, frequencies)
                          : solve_on_all_ranks(patch, off_rim, frequencies);
}

}  // namespace tercet::vms

#include "apps/vms/developed_flow.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "apps/vms/spread_matrix.h"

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

NodeValues solve_whole(const FacetMesh& face) {
  const NodeValues off_rim = face.off_rim();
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
  return conjugate_gradients(std::move(loads), std::ssize(off_rim), times, inner);
}

NodeValues solve_at_root(const FacePatch& patch) {
  const FacetMesh whole = patch.whole_at_root();
  const NodeValues phi = solve_whole(whole);
  std::vector<RemoteValues::Address> addresses;
  addresses.reserve(patch.near().mesh_nodes.size());
  for (const Index node : patch.near().mesh_nodes) addresses.push_back({0, node});
  const auto place_of = [&](Index node) { return whole.patch_nodes.at(node); };
  return RemoteValues(patch.world(), addresses, place_of).fetch(phi);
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
NodeValues solve_on_all_ranks(const FacePatch& patch, const NodeValues& off_rim) {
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
  const NodeValues phi = conjugate_gradients(
      matrix.loads(), range.total, [&](const NodeValues& x) { return matrix.times(x); },
      [&](const NodeValues& a, const NodeValues& b) { return matrix.inner(a, b); });
  return at_all_nodes(matrix.values_in(own_rows, phi), 0);
}

}  // namespace

std::vector<double> developed_flow(const FacePatch& patch, const std::vector<double>& off_rim) {
  return patch.is_small() ? solve_at_root(patch) : solve_on_all_ranks(patch, off_rim);
}

}  // namespace tercet::vms

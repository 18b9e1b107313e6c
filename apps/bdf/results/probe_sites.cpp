#include "apps/bdf/results/probe_sites.h"

#include <fmt/format.h>

#include "common/base/text.h"
#include "common/mesh/box_tree.h"

namespace tercet::bdf {
namespace {

struct Approach {
  Point reference;
  double distance;  // 0 inside the element
};

// Newton's method on x(r), from the nearest node. A wall that stands for a curve may pass a little
// inside it, so a point within a hundredth of the element's size counts as on its side.
std::optional<Approach> approach_to(const Nodes& nodes, int element, Point wanted, bool is_plane) {
  constexpr int most_newton_steps = 50;
  constexpr double converged = 1e-10, overhang = 1e-6, farthest = 1.5, reach = 0.01;
  const Basis& basis = nodes.basis();
  std::vector<Point> offsets = nodes.positions(element);
  for (Point& x : offsets) x = x - wanted;
  const auto nearest = std::ranges::min_element(offsets, {}, norm) - offsets.begin();
  const auto [i, j, k] = point_indices(static_cast<int>(nearest), basis.size());
  Point r{basis.node(i), basis.node(j), basis.node(k)};
  const auto at = [&](std::size_t d) { return basis.interpolation({&r[d], 1}); };
  for (int step = 0; step < most_newton_steps; ++step) {
    const std::array values{at(0), at(1), at(2)};
    const auto& [along_r, along_s, along_t] = values;
    const std::array factors{&along_r, &along_s, &along_t};
    const auto tangent = [&](std::size_t d) {
      const Matrix slope = product(values[d], basis.derivative);
      std::array matrices = factors;
      matrices[d] = &slope;
      return tensor_product(matrices, offsets).front();
    };
    const Point miss = tensor_product(factors, offsets).front();
    const Point a = tangent(0), b = tangent(1), c = tangent(2);
    const Point change =
        1 / dot(a, cross(b, c)) *
        Point{dot(miss, cross(b, c)), dot(miss, cross(c, a)), dot(miss, cross(a, b))};
    r = r - change;
    if (norm(change) < converged) {
      if (std::ranges::all_of(r, [&](double x) { return std::abs(x) <= 1 + overhang; }))
        return Approach{r, 0};
      break;
    }
    for (double& x : r) x = std::clamp(x, -farthest, farthest);
  }
  if (!std::isfinite(norm(r))) return std::nullopt;
  for (double& x : r) x = std::clamp(x, -1.0, 1.0);
  const Matrix along_r = at(0), along_s = at(1), along_t = at(2);
  const std::array factors{&along_r, &along_s, &along_t};
  const double distance = norm(tensor_product(factors, offsets).front());
  Bounds bounds;
  for (const Point x : offsets) bounds.add(x);
  if (is_plane) bounds.upper[2] = bounds.lower[2];
  return distance <= reach * bounds.diagonal() ? std::optional(Approach{r, distance})
                                               : std::nullopt;
}

BoxTree tree_of(const Nodes& nodes) {
  std::vector<BoxTree::Item> items;
  for (int element = 0; element < nodes.elements(); ++element) {
    Bounds bounds;
    for (const Point x : nodes.positions(element)) bounds.add(x);
    // A curved side bulges between its nodes.
    items.push_back({bounds.widened(0.1 * bounds.diagonal()), items.size()});
  }
  return BoxTree(std::move(items));
}

}  // namespace

std::vector<std::optional<ProbeSite>> find_sites(const RankMesh& mesh,
                                                 std::span<const Probe> probes,
                                                 const Communicator& world) {
  std::vector<std::optional<ProbeSite>> sites;
  if (probes.empty()) return sites;
  const Nodes& nodes = mesh.nodes;
  const BoxTree tree = tree_of(nodes);
  const auto add_site = [&](const Probe& probe, Point point) {
    std::optional<ProbeSite> site;
    double distance = HUGE_VAL;
    tree.for_each_at(point, [&](std::size_t item) {
      const auto element = static_cast<int>(item);
      const auto found = approach_to(nodes, element, point, mesh.source.is_plane());
      if (!found ||
          (site && std::pair(distance, site->element) < std::pair(found->distance, element)))
        return;
      site = {element, found->reference};
      distance = found->distance;
    });
    const bool is_nearest = world.min(distance) == distance;
    const double own = site && is_nearest
                           ? static_cast<double>(nodes.topology().element(site->element).number)
                           : HUGE_VAL;
    const double lowest = world.min(own);
    if (lowest == HUGE_VAL) {
      throw SharedError(ExitStatus::bad_input,
                        fmt::format("{}: the point {} of probe {} lies outside the mesh",
                                    probe.origin.text, to_text(point), quote(probe.name)));
    }
    sites.push_back(own == lowest ? site : std::nullopt);
  };
  for (const Probe& probe : probes) {
    add_site(probe, probe.at);
    if (probe.against) add_site(probe, *probe.against);
  }
  return sites;
}

}  // namespace tercet::bdf

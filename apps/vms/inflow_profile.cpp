#include "apps/vms/inflow_profile.h"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::vms {
namespace {

using Values = std::vector<double>;

// A face as a mesh of its own.
struct Patch {
  struct Facet {
    std::array<std::size_t, 3> nodes;
    std::array<Point, 3> edges;  // opposite each node
    Point area;
  };

  Patch(const TetMesh& mesh, const std::string& name) {
    std::map<std::pair<std::size_t, std::size_t>, int> edge_uses;
    mesh.for_each_triangle(name, [&](const Triangle& triangle) {
      const std::array<Point, 3> x = mesh.positions(triangle);
      Facet& facet =
          facets.emplace_back(Facet{{}, {x[2] - x[1], x[0] - x[2], x[1] - x[0]}, area_vector(x)});
      for (std::size_t a = 0; a < 3; ++a) {
        facet.nodes[a] = numbers.try_emplace(triangle[a], numbers.size()).first->second;
      }
      for (std::size_t a = 0; a < 3; ++a)
        ++edge_uses[std::minmax(facet.nodes[a], facet.nodes[(a + 1) % 3])];
    });
    off_rim.assign(numbers.size(), 1);
    for (const auto& [edge, uses] : edge_uses) {
      if (uses != 2) off_rim[edge.first] = off_rim[edge.second] = 0;
    }
  }

  // The P1 stiffness matrix times phi, off the rim. Its entries are e_a . e_b/(4 A).
  [[nodiscard]] Values stiffness_times(const Values& phi) const {
    Values product(phi.size());
    for (const Facet& facet : facets) {
      Point sum{};
      for (std::size_t b = 0; b < 3; ++b) sum = sum + phi[facet.nodes[b]] * facet.edges[b];
      sum = 0.25 / norm(facet.area) * sum;
      for (std::size_t a = 0; a < 3; ++a) {
        product[facet.nodes[a]] += off_rim[facet.nodes[a]] * dot(facet.edges[a], sum);
      }
    }
    return product;
  }

  std::unordered_map<Index, std::size_t> numbers;  // of mesh nodes
  std::vector<Facet> facets;
  Values off_rim;  // 1 or 0
};

double inner(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// -lap phi = 1 with phi = 0 on the rim, by conjugate gradients.
Values developed_flow(const Patch& patch) {
  Values phi(patch.off_rim.size());
  Values residual = phi;
  for (const Patch::Facet& facet : patch.facets) {
    for (const std::size_t node : facet.nodes)
      residual[node] += patch.off_rim[node] * norm(facet.area) / 3;
  }
  Values direction = residual;
  double squared = inner(residual, residual);
  const double enough = 1e-26 * squared;
  for (std::size_t iteration = 0; squared > enough && iteration < 10 * phi.size(); ++iteration) {
    const Values image = patch.stiffness_times(direction);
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

}  // namespace

std::unordered_map<Index, Point> inflow_profile(const TetMesh& mesh, const Face& face) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: the inlet {} {}", face.origin.text, quote(face.name), cause));
  };
  const Patch patch(mesh, face.name);
  if (std::ranges::max(patch.off_rim) == 0)
    refuse("has no node off its rim: refine the mesh there");
  Point total{};
  double area = 0;
  for (const Patch::Facet& facet : patch.facets) {
    total = total + facet.area;
    area += norm(facet.area);
  }
  if (norm(total) < 0.1 * area)
    refuse("has no mean direction: give each opening a face of its own");

  const Values phi = face.profile == Profile::plug ? patch.off_rim : developed_flow(patch);
  double flux = 0;
  for (const Patch::Facet& facet : patch.facets) {
    for (const std::size_t node : facet.nodes) flux += phi[node] * dot(facet.area, total) / 3;
  }
  std::unordered_map<Index, Point> velocities;
  for (const auto& [node, number] : patch.numbers) velocities[node] = -phi[number] / flux * total;
  return velocities;
}

}  // namespace tercet::vms

#include "apps/vms/passes/masses.h"

namespace tercet::vms {
namespace {

// Each vertex gains V/4, and V sum_b |g_a . g_b| for the shape gradients g.
void add_element(const std::array<Point, 4>& x, const TileElement& element, double* partials) {
  const Point r1 = x[1] - x[0], r2 = x[2] - x[0], r3 = x[3] - x[0];
  std::array<Point, 4> normals{Point{}, cross(r2, r3), cross(r3, r1), cross(r1, r2)};  // 6 V g_a
  normals[0] = -1 * (normals[1] + normals[2] + normals[3]);
  const double determinant = dot(r1, normals[1]), factor = 1 / (6 * determinant);
  for (std::size_t a = 0; a < 4; ++a) {
    double row = 0;
    for (const Point& other : normals) row += std::abs(dot(normals[a], other));
    double* const partial = partials + 2 * std::size_t{element[a]};
    partial[0] += determinant / 24;
    partial[1] += factor * row;
  }
}

}  // namespace

std::vector<HaloLink> links_of_values(const TetPart& part, Index used, Index size, Index members) {
  std::vector<HaloLink> links = part.links;
  for (HaloLink& link : links) {
    for (std::vector<Index>* list : {&link.send, &link.receive}) {
      std::vector<Index> values;
      for (Index member = 0; member < members; ++member) {
        for (const Index partial : *list) {
          for (Index k = 0; k < used; ++k)
            values.push_back((member * part.partial_count + partial) * size + k);
        }
      }
      *list = std::move(values);
    }
  }
  return links;
}

Masses::Masses(const TetPart& part, Device& device, const Communicator& world)
    : lumped(part.node_count()), bounds(part.node_count()) {
  std::vector<double> partials(2 * static_cast<std::size_t>(part.partial_count));
#pragma omp parallel for if (part.block_count() > 100)
  for (const TetTile& tile : part.tiles) {
    for (const TileElement& element : tile.elements) {
      add_element(part.positions_of(tile.nodes_of(element)), element,
                  partials.data() + Index{2} * tile.first_partial);
    }
  }
  Buffer<double> shared(device, partials);
  HaloExchange halo(device, world, links_of_values(part, 2, 2, 1), 1);
  halo.start({&shared, 1});
  halo.finish({&shared, 1});
  shared.read(partials);

  for (std::size_t node = 0; node < part.node_count(); ++node) {
    for (const int partial : part.node_partials[node]) {
      lumped[node] += partials[2 * static_cast<std::size_t>(partial)];
      bounds[node] += partials[2 * static_cast<std::size_t>(partial) + 1];
    }
    bounds[node] /= lumped[node];
    eigenvalue_bound = std::max(eigenvalue_bound, bounds[node]);
  }
  eigenvalue_bound = world.max(eigenvalue_bound);
}

}  // namespace tercet::vms

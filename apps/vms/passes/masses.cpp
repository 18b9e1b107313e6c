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

// Of two values to a partial.
void exchange(const std::vector<HaloLink>& links, std::vector<double>& partials,
              const Communicator& world) {
  std::vector<std::vector<double>> sent(links.size()), received(links.size());
  std::vector<Transfers::Message> sends, receives;
  for (std::size_t k = 0; k < links.size(); ++k) {
    for (const Index partial : links[k].send)
      std::copy_n(partials.begin() + 2 * partial, 2, std::back_inserter(sent[k]));
    received[k].resize(2 * links[k].receive.size());
    sends.emplace_back(links[k].rank, std::span(sent[k]));
    receives.emplace_back(links[k].rank, std::span(received[k]));
  }
  Transfers transfers(world);
  transfers.start(receives, sends);
  transfers.finish();
  for (std::size_t k = 0; k < links.size(); ++k) {
    for (Index next = 0; const Index partial : links[k].receive)
      std::copy_n(received[k].begin() + 2 * next++, 2, partials.begin() + 2 * partial);
  }
}

}  // namespace

Masses::Masses(const TetPart& part, const Communicator& world)
    : lumped(part.node_count()), bounds(part.node_count()) {
  std::vector<double> partials(2 * static_cast<std::size_t>(part.partial_count));
#pragma omp parallel for if (part.block_count() > 100)
  for (const TetTile& tile : part.tiles) {
    for (const TileElement& element : tile.elements) {
      add_element(part.positions_of(tile.nodes_of(element)), element,
                  partials.data() + Index{2} * tile.first_partial);
    }
  }
  exchange(part.links, partials, world);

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

#include "apps/vms/output/probe.h"

#include "kernels/vms/types.h"

namespace tercet::vms {
namespace {

// How far outside an element a point may lie, as a fraction of its size: meshes come with as few as
// seven digits.
constexpr double slack = 1e-5;

// Of the elements that hold a point, the one that holds it most deeply wins, and then the one in
// the lowest block, so the ranks make no difference.
struct Find {
  std::size_t point = 0;
  double depth = -slack;  // the least barycentric coordinate
  Index block = 0;
  std::array<double, STATE_SIZE> values{NAN, NAN, NAN, NAN};

  [[nodiscard]] bool beats(const Find& other) const {
    return depth > other.depth || (depth == other.depth && block < other.block);
  }
};

bool reaches(const Bounds& bounds, Point point) {
  const double margin = slack * bounds.diagonal();
  return std::ranges::min(point - bounds.lower) >= -margin &&
         std::ranges::min(bounds.upper - point) >= -margin;
}

void search_block(const TetPart& part, std::size_t block, std::span<const double> fields,
                  Point point, Find& best) {
  for (int element = 0; element < part.blocks[block].size; ++element) {
    const std::array<std::size_t, 4> nodes = part.nodes_of(block, element);
    const std::array<Point, 4> x = part.positions_of(nodes);
    Find find{best.point, 1, part.blocks[block].number, {}};
    for (std::size_t a = 0; a < 4; ++a) {
      std::array<Point, 4> piece = x;
      piece[a] = point;
      const double barycentric = signed_volume(piece) / signed_volume(x);
      find.depth = std::min(find.depth, barycentric);
      for (std::size_t k = 0; k < STATE_SIZE; ++k)
        find.values[k] += barycentric * fields[STATE_SIZE * nodes[a] + k];
    }
    if (find.beats(best)) best = find;
  }
}

}  // namespace

std::vector<double> probe_rows(const ProbeLine& line, const TetPart& part,
                               std::span<const double> fields, const Communicator& world) {
  std::vector<Point> points;
  std::vector<Find> finds;
  for (Index k = 0; k < line.points; ++k) {
    const double fraction =
        static_cast<double>(k) / static_cast<double>(std::max<Index>(line.points - 1, 1));
    points.push_back(line.from + fraction * (line.to - line.from));
    finds.push_back({.point = finds.size()});
  }
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    Bounds bounds;
    for (int element = 0; element < part.blocks[block].size; ++element) {
      for (const std::size_t node : part.nodes_of(block, element)) bounds.add(part.positions[node]);
    }
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (reaches(bounds, points[k])) search_block(part, block, fields, points[k], finds[k]);
    }
  }

  std::vector<Find> mine = finds;
  std::erase_if(mine, [](const Find& find) { return find.depth <= -slack; });
  for (const Find& find : world.gather(mine, Communicator::To::root)) {
    if (find.beats(finds[find.point])) finds[find.point] = find;
  }
  if (!world.is_root()) return {};

  std::vector<double> rows;
  for (std::size_t k = 0; k < points.size(); ++k) {
    rows.push_back(norm(points[k] - line.from));
    rows.insert(rows.end(), points[k].begin(), points[k].end());
    rows.insert(rows.end(), finds[k].values.begin(), finds[k].values.end());
  }
  return rows;
}

}  // namespace tercet::vms

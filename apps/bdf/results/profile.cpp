#include "apps/bdf/results/profile.h"

#include "common/io/csv.h"

namespace tercet::bdf {

void write_profile(const std::filesystem::path& path, const HexBox& box, std::size_t direction,
                   Solver& solver, TimeAverages& averages) {
  Space& space = solver.operators().space();
  const Nodes& nodes = space.nodes();
  std::vector<std::vector<std::size_t>> planes(
      static_cast<std::size_t>(box.nodes(direction, nodes.degree())));
  std::vector<double> coordinates;
  nodes.for_each_point([&](ElementPoint at) {
    const Triple node = box.node(nodes.topology().element(at.element).number,
                                 point_indices(at.point, nodes.basis().size()), nodes.degree());
    planes[static_cast<std::size_t>(node[direction])].push_back(nodes.place(at));
    coordinates.push_back(nodes.node_position(at)[direction]);
  });
  const std::vector<double> masses = space.download(solver.operators().geometry().mass);
  const auto plane_means = [&](const std::vector<double>& values) {
    std::vector<double> means;
    for (const std::vector<std::size_t>& plane : planes) {
      std::vector<double> terms;
      terms.reserve(2 * plane.size());
      for (const std::size_t place : plane) terms.push_back(masses[place] * values[place]);
      for (const std::size_t place : plane) terms.push_back(masses[place]);
      const std::vector<double> sums = space.reducer().sums({space.device(), terms}, 2);
      means.push_back(sums[0] / sums[1]);
    }
    return means;
  };

  std::vector<std::string> names{
      std::string(1, "xyz"[direction]), "u", "v", "w", "uu", "vv", "ww", "uv", "uw", "vw", "p"};
  if (solver.state().scalar.components > 0) names.emplace_back("s");
  std::vector<std::vector<double>> columns{plane_means(coordinates)};
  for (int c = 0; c + 1 < std::ssize(names); ++c)
    columns.push_back(plane_means(averages.mean_of(c)));

  constexpr std::array<std::array<std::size_t, 2>, 6> pairs{
      {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
  CsvFile file(space.world(), path, names);
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    std::vector<double> row;
    row.reserve(columns.size());
    for (const std::vector<double>& column : columns) row.push_back(column[plane]);
    for (std::size_t k = 1 + SUM_SQUARES; const auto [i, j] : pairs)
      row[k++] -= row[1 + i] * row[1 + j];
    file.write(row);
  }
}

}  // namespace tercet::bdf

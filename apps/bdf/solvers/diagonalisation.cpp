#include "apps/bdf/solvers/diagonalisation.h"

#include "apps/bdf/solvers/line_modes.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_diagonalisation.h"

namespace tercet::bdf {

Diagonalisation::Diagonalisation(const Space& space, HexBox box)
    : space_(space),
      box_(std::move(box)),
      rank_(space.world().rank()),
      x_(side_of(0)),
      y_(side_of(1)),
      z_(side_of(2)),
      y_planes_{y_.nodes, space.world().size()},
      z_planes_{z_.nodes, space.world().size()},
      grid_(
          space.device(), space.precision(),
          x_.pitch * std::max(y_.nodes * z_planes_.size(rank_), y_planes_.size(rank_) * z_.nodes)),
      spare_(space.device(), space.precision(), grid_.size()),
      to_grid_(space.device(), space.world(), space.precision(), element_moves(true)),
      to_elements_(space.device(), space.world(), space.precision(), element_moves(false)) {
  if (space.world().size() == 1) return;
  to_y_planes_.emplace(space.device(), space.world(), space.precision(), transpose_moves(true));
  to_z_planes_.emplace(space.device(), space.world(), space.precision(), transpose_moves(false));
}

Diagonalisation::Side Diagonalisation::side_of(std::size_t direction) const {
  const Communicator& world = space_.world();
  const int nodes = box_.nodes(direction, space_.nodes().degree());
  const auto pitch = static_cast<int>(round_up(nodes, space_.width()));
  Line line{.is_periodic = box_.is_periodic(direction)};
  for (int e = 0; e < box_.elements[direction]; ++e)
    line.lengths.push_back(box_.element_length(direction, e));
  // Modes of equal eigenvalue are not unique, so one rank finds them for all.
  const std::vector<double> found = world.gather(
      world.is_root() ? line_modes(line, space_.basis()).values() : std::vector<double>());
  const auto table = [&](int rows, int first, int row_step, int column_step) {
    const Matrix padded(rows, pitch, [&](int r, int c) {
      const int index = first + r * row_step + c * column_step;
      return c < nodes ? found[static_cast<std::size_t>(index)] : 0;
    });
    return space_.array_of(padded.values());
  };
  return {nodes, pitch, table(nodes, 0, nodes, 1), table(nodes, 0, 1, nodes),
          table(1, nodes * nodes, 0, 1)};
}

// The grid takes each node from one of its copies, and gives it back to all of them.
Moves Diagonalisation::element_moves(bool to_grid) const {
  const int degree = space_.nodes().degree(), points = space_.layout().points;
  const EvenSplit split{box_.element_count(), space_.world().size()};
  const Index layer = Index{box_.elements[0]} * box_.elements[1];
  const Index first_plane = z_planes_.first(rank_);
  Moves moves(rank_);
  const auto add_element = [&](Index element) {
    const int owner = split.owner(element);
    const Triple indices = box_.element_indices(element);
    const auto is_first_copy = [&](Triple point) {
      for (std::size_t d = 0; d < 3; ++d) {
        if (point[d] == degree && (box_.is_periodic(d) || indices[d] + 1 < box_.elements[d]))
          return false;
      }
      return true;
    };
    for (int point = 0; point < points; ++point) {
      const Triple at = point_indices(point, degree + 1);
      if (to_grid && !is_first_copy(at)) continue;
      const auto [i, j, k] = box_.node(element, at, degree);
      const Place copy{owner,
                       owner == rank_
                           ? space_.address({static_cast<int>(element - split.first(rank_)), point})
                           : 0};
      const Place node{z_planes_.owner(k), ((k - first_plane) * y_.nodes + j) * x_.pitch + i};
      if (copy.rank != rank_ && node.rank != rank_) continue;
      moves.add(to_grid ? copy : node, to_grid ? node : copy);
    }
  };
  for (int level = 0; level < box_.elements[2]; ++level) {
    Index first = level * layer, end = first + layer;
    bool meets_my_planes = false;
    for (int k = level * degree; k <= (level + 1) * degree; ++k) {
      meets_my_planes |= z_planes_.owner(k % z_.nodes) == rank_;
    }
    if (!meets_my_planes) {
      first = std::max(first, split.first(rank_));
      end = std::min(end, split.first(rank_ + 1));
    }
    for (Index element = first; element < end; ++element) add_element(element);
  }
  return moves;
}

Moves Diagonalisation::transpose_moves(bool to_y_planes) const {
  Moves moves(rank_);
  for (Index k = 0; k < z_.nodes; ++k) {
    for (Index j = 0; j < y_.nodes; ++j) {
      Place in_z{z_planes_.owner(k), ((k - z_planes_.first(rank_)) * y_.nodes + j) * x_.pitch};
      Place in_y{y_planes_.owner(j),
                 (k * y_planes_.size(rank_) + j - y_planes_.first(rank_)) * x_.pitch};
      if (in_z.rank != rank_ && in_y.rank != rank_) continue;
      for (int i = 0; i < x_.nodes; ++i, ++in_z.address, ++in_y.address) {
        moves.add(to_y_planes ? in_z : in_y, to_y_planes ? in_y : in_z);
      }
    }
  }
  return moves;
}

void Diagonalisation::multiply(const Product& product, const Reals& a, const Reals& b,
                               const Halt& halt) {
  Device& device = space_.device();
  Teams teams = teams_sharing(device, grid_.size());
  teams.array_share = 1;
  if (device.shape().many_lanes) {
    teams.count = product.matrices * divide_up(product.rows, PRODUCT_SIDE) *
                  divide_up(product.packs, PRODUCT_SIDE);
    teams.size = PRODUCT_LANES;
    teams.is_size_fixed = true;
    teams.scratch = PRODUCT_SCRATCH;
  }
  launch<transform_lines>(device, with_work(teams, product.depth), product, halt, a, b, spare_);
  std::swap(grid_, spare_);
}

void Diagonalisation::transform_x(const Reals& transposed_matrix, const Halt& halt) {
  const Index row = x_.pitch;
  multiply({.matrices = 1,
            .rows = static_cast<int>(z_planes_.size(rank_)) * y_.nodes,
            .depth = x_.nodes,
            .packs = x_.pitch / space_.width(),
            .a_row = row,
            .row = row},
           grid_, transposed_matrix, halt);
}

void Diagonalisation::transform_y(const Reals& matrix, const Halt& halt) {
  multiply({.matrices = static_cast<int>(z_planes_.size(rank_)),
            .rows = y_.nodes,
            .depth = y_.nodes,
            .packs = x_.pitch / space_.width(),
            .a_row = y_.pitch,
            .row = x_.pitch,
            .matrix = Index{y_.nodes} * x_.pitch},
           matrix, grid_, halt);
}

void Diagonalisation::transform_z(const Reals& matrix, const Halt& halt) {
  multiply({.matrices = static_cast<int>(y_planes_.size(rank_)),
            .rows = z_.nodes,
            .depth = z_.nodes,
            .packs = x_.pitch / space_.width(),
            .a_row = z_.pitch,
            .row = y_planes_.size(rank_) * x_.pitch,
            .matrix = x_.pitch},
           matrix, grid_, halt);
}

void Diagonalisation::transpose(std::optional<Redistribution>& plan) {
  if (!plan) return;
  plan->run(grid_, spare_);
  std::swap(grid_, spare_);
}

void Diagonalisation::apply(Field& residual, Field& result, const Halt& halt) {
  to_grid_.run(residual, grid_, halt);
  transform_x(x_.modes, halt);
  transform_y(y_.transposed, halt);
  transpose(to_y_planes_);
  transform_z(z_.transposed, halt);

  Device& device = space_.device();
  Teams teams = teams_sharing(device, grid_.size());
  teams.array_share = 1;
  const EigenvaluesOf<AnyReal> eigenvalues{.packs = x_.pitch / space_.width(),
                                           .first_row = static_cast<int>(y_planes_.first(rank_)),
                                           .rows = static_cast<int>(y_planes_.size(rank_)),
                                           .planes = z_.nodes,
                                           .along_x = x_.eigenvalues,
                                           .along_y = y_.eigenvalues,
                                           .along_z = z_.eigenvalues};
  launch<scale_modes>(device, teams, eigenvalues, halt, grid_);

  transform_z(z_.modes, halt);
  transpose(to_z_planes_);
  transform_y(y_.modes, halt);
  transform_x(x_.transposed, halt);
  to_elements_.run(grid_, result, halt);
}

}  // namespace tercet::bdf

#include "apps/vms/output/wall_values.h"

namespace tercet::vms {

std::vector<double> WallValue::values(const Solver& solver, int member) const {
  const Walls& walls = solver.walls(member);
  const WallShear shear = kind == Kind::shear ? walls.now() : solver.cycles(member)->latest().shear;
  std::vector<double> found;
  for (std::size_t k = 0; k < walls.nodes().size(); ++k) {
    const auto add = [&](double value) {
      found.push_back(walls.is_coarse(k) && !is_estimate ? NAN : value);
    };
    if (kind == Kind::shear) std::ranges::for_each(shear.vector(k), add);
    add(kind == Kind::osi ? shear.osi(k) : kind == Kind::rrt ? shear.rrt(k) : shear.size(k));
  }
  return found;
}

std::vector<WallValue> wall_values(const Config& config) {
  using enum WallValue::Kind;
  std::vector<WallValue> all{{shear, "shear"}};
  if (config.problem.time.cycles)
    all.insert(all.end(), {{tawss, "tawss"}, {osi, "osi"}, {rrt, "rrt"}});
  if (config.coarse_walls.empty()) return all;
  const bool has_fine_wall = std::ssize(config.coarse_walls) <
                             std::ranges::count(config.problem.faces, FaceType::wall, &Face::type);
  std::vector<WallValue> kept = has_fine_wall ? all : std::vector<WallValue>();
  for (const WallValue& value : all) {
    if (value.kind <= tawss) kept.push_back({value.kind, value.name + estimate_suffix, true});
  }
  return kept;
}

}  // namespace tercet::vms

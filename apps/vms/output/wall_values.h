// The values that tables and field files give at the walls' nodes.
#pragma once

#include "apps/vms/solver/solver.h"

namespace tercet::vms {

// Ends the name of a shear that is only an upper estimate, since its wall is too coarse.
inline const std::string estimate_suffix = "_by_reaction";

struct WallValue {
  enum class Kind { shear, tawss, osi, rrt };  // the shear is a vector, and the last step's

  Kind kind;
  std::string name;
  bool is_estimate = false;

  // For each of Walls::nodes(), a vector and its size or one number. Where the wall is too coarse,
  // all but an estimate is NaN.
  [[nodiscard]] std::vector<double> values(const Solver& solver, int member) const;
};

std::vector<WallValue> wall_values(const Config& config);

}  // namespace tercet::vms

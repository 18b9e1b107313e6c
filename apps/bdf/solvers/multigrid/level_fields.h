// What every level of the cycle has, in single precision.
#pragma once

#include "apps/bdf/sem/constraints.h"

namespace tercet::bdf {

struct LevelFields {
  // The space must outlive it. Collective.
  LevelFields(Space& its_space, const FaceMask& mask);

  Space& space;
  Field weights;          // 1 over a node's number of copies, and 0 where it is masked
  bool has_mask = false;  // on this rank
  Field residual;         // a level starts from it, assembled and masked
  Field direction;        // and leaves its solution there, to be multiplied by the weights
};

// Between a level and the next coarser one.
class Transfer {
 public:
  // Both must outlive it. Collective.
  Transfer(LevelFields& fine, LevelFields& coarse);

  // From the fine residual before assembly, to the coarse one assembled. Collective.
  void restrict_residual();

  // From the coarse solution to the fine direction.
  void prolong();

 private:
  LevelFields &fine_, &coarse_;
  Reals up_, down_;  // I and its transpose
  Teams teams_;
};

// For a field of either precision on the same nodes: residual = field, and field = weights
// direction.
void narrow_into(const Space& space, const Field& field, LevelFields& level);
void widen_from(const Space& space, const LevelFields& level, Field& field);

}  // namespace tercet::bdf

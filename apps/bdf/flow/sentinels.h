// A few points at which the deck's formulas in t are tried inside a coming step. The step itself
// sees a face only at its end and the force only at its start, and could miss a whole pulse.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/rank_mesh.h"

namespace tercet::bdf {

// Every call is collective, and the points are the same on any rank count.
class Sentinels {
 public:
  // The flow and the world must outlive it. Each point's swing is sought up to `end`.
  Sentinels(const Flow& flow, const RankMesh& mesh, const Communicator& world, double end);

  // Whether each value bends no more than a sine of its swing does within so many radians.
  [[nodiscard]] bool are_resolved(double time, double dt, double radians) const;

 private:
  struct Sentinel {
    const Formula* formula;
    Point position;
    double swing = 0;

    [[nodiscard]] double at(double time) const;
  };

  void post(const FieldFormula& formulas, const Nodes& nodes, std::span<const ElementPoint> places);

  const Communicator& world_;
  std::vector<Sentinel> sentinels_;
  bool has_any_ = false;  // on any rank
};

}  // namespace tercet::bdf

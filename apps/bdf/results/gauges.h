// What a run reads off as it goes: the driving force, sums over faces, and values at probes.
#pragma once

#include "apps/bdf/flow/solver.h"

namespace tercet::bdf {

class Gauges {
 public:
  // The arguments must outlive the gauges. Collective, as is read().
  Gauges(const Flow& flow, const RankMesh& mesh, Solver& solver);

  static std::vector<std::string> names(const Flow& flow);

  // In the order of those names.
  std::vector<double> read();

 private:
  struct FacePoints {
    Buffer<int> addresses;
    Reals areas;
    Buffer<double> terms;
  };

  void read_faces(double pressure_datum, std::vector<double>& values);
  void read_probes(double pressure_datum, std::vector<double>& values);

  const Flow& flow_;
  Solver& solver_;
  Space& space_;
  Buffer<double> derivative_;
  std::vector<FacePoints> faces_;
  Buffer<int> site_addresses_;
  Buffer<double> site_weights_, site_values_;
};

}  // namespace tercet::bdf

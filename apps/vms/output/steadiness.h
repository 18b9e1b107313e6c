// Whether a flow without a pulse has come to rest, judged by its faces' results over windows of
// time.
#pragma once

#include "apps/vms/output/diagnostics.h"

namespace tercet::vms {

// A run until steady has window after window, a run to time.end only its last, and others none.
class Steadiness {
 public:
  // The arguments must outlive it.
  Steadiness(const Solver& solver, int member, Diagnostics& diagnostics);

  [[nodiscard]] bool is_due(Index step) const;

  // After each step. Collective.
  void observe();

  [[nodiscard]] bool is_steady() const { return is_steady_; }

  // In the last whole window, over the range of the pressures in the fluid: the largest amplitude
  // with which a face's pressure went to and fro.
  [[nodiscard]] double pressure_swing() const { return pressure_swing_; }

  void save(ArrayWriter& checkpoint) const { checkpoint.write("window", rows_); }
  void load(const ArrayReader& checkpoint) { rows_ = checkpoint.read("window"); }

 private:
  enum Kind { flow, pressure, shear };

  void judge();

  const Solver& solver_;
  int member_;
  const Problem& problem_;
  Diagnostics& diagnostics_;
  std::vector<Kind> kinds_;  // of each of a row's values
  std::optional<std::size_t>
      base_;  // the first outlet's pressure, from which the others are measured
  Index stride_ = 1, window_ = 0;  // in steps
  std::vector<double> rows_;
  bool is_steady_ = false;
  double pressure_swing_ = 0;
};

// Each Windkessel whose Pc is further than this share from where its present flow would leave it.
struct UnsettledWindkessel {
  const Face& face;
  double stored, settled;
};
std::vector<UnsettledWindkessel> unsettled_windkessels(const Solver& solver, int member,
                                                       Diagnostics& diagnostics, double tolerance);

}  // namespace tercet::vms

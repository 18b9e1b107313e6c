// What a user reads off the flow: totals, values on faces, and wall shear.
#pragma once

#include <map>

#include "apps/vms/solver/solver.h"

namespace tercet::vms {

// faces.NAME.flow_rate, .pressure and, on walls, .wall_shear.
std::vector<std::string> face_result_names(const Problem& problem);

// Values are in the deck's units, and have the same bits on any ranks. Every call is collective.
class Diagnostics {
 public:
  Diagnostics(const Solver& solver, int member, Device& device, const Communicator& world);

  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] double kinetic_energy();
  [[nodiscard]] double pressure_range() const;  // without gravity's part

  // (u, p) at this rank's nodes. Without an outlet the pressure's level drifts, so its mean is
  // removed.
  [[nodiscard]] std::vector<double> fields();

  // In the order of face_result_names().
  [[nodiscard]] std::vector<double> face_results();

  [[nodiscard]] double flow_rate(std::size_t face) { return flow_and_pressure(face, 0).first; }

  // That of the fluid on each face.
  [[nodiscard]] std::vector<Point> forces();

  // The exact sums over all ranks of the terms of each row.
  template <std::size_t Count>
  [[nodiscard]] std::array<double, Count> sums(const std::vector<std::array<double, Count>>& rows) {
    std::vector<double> columns(Count * rows.size());
    for (std::size_t k = 0; k < columns.size(); ++k)
      columns[k] = rows[k % rows.size()][k / rows.size()];
    std::array<double, Count> totals{};
    std::copy_n(reducer_.sums(Buffer<double>(device_, columns), Count).begin(), Count,
                totals.begin());
    return totals;
  }

 private:
  template <class Term>
  double lumped_integral(const Term& term);
  double pressure_level();  // what the state's pressures lack, beside gravity . x
  std::pair<double, double> flow_and_pressure(std::size_t face, double level);
  [[nodiscard]] std::vector<double> readings_on(std::size_t face) const;

  const Solver& solver_;
  const Problem& problem_;
  const TetPart& part_;
  const Stepper& stepper_;
  int member_;
  Device& device_;
  const Communicator& world_;
  Reducer reducer_;
  std::vector<Surface> surfaces_;  // with only the nodes that this rank owns
  double volume_ = 0;
  Point centre_{};  // of the volume
};

}  // namespace tercet::vms

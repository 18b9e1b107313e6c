// The VMS scheme in time: boundary values, forces and the step itself.
#pragma once

#include "apps/vms/scales.h"
#include "apps/vms/stepper.h"

namespace tercet::vms {

// Every call but the accessors is collective.
class Solver {
 public:
  Solver(const Config& config, const Domain& domain, const Scales& scales, Device& device,
         const Communicator& world);

  // Throws SharedError if the flow diverges.
  void step();

  [[nodiscard]] Index step_number() const { return step_; }
  [[nodiscard]] double time() const { return static_cast<double>(step_) * schedule_.dt; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] double largest_speed() const { return largest_speed_; }
  [[nodiscard]] const Stepper& stepper() const { return stepper_; }

 private:
  // An outlet that lets sound leave: its pressure rises by c (Q - Qbar)/A.
  struct Absorber {
    std::size_t face;
    WeightedSum outflow;
    double mean_outflow = 0;  // Qbar
  };

  void add_absorber(std::size_t face, Device& device);
  void set_force(double time);
  void set_inputs(double dt, double end_time);
  [[nodiscard]] Coefficients coefficients(double dt) const;
  [[noreturn]] void report_divergence() const;

  const Problem& problem_;
  const Domain& domain_;
  Scales scales_;
  const Communicator& world_;
  Stepper stepper_;
  Schedule schedule_;
  std::vector<Absorber> absorbers_;
  std::vector<double> face_records_;  // as on the device
  std::vector<double> term_vectors_;
  bool formulas_vary_;
  Index step_ = 0;
  double largest_speed_ = 0;
};

}  // namespace tercet::vms

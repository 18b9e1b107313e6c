// What drives one sample: its force and its boundary values. Every call is collective.
#pragma once

#include "apps/vms/solver/absorber.h"
#include "apps/vms/solver/womersley_inlet.h"

namespace tercet::vms {

// One problem, ready to step.
struct Sample {
  const Config& config;
  std::shared_ptr<const Domain> domain;
  Scales scales;
};

class Forcing {
 public:
  // Gives a member of the stepper its fluid and its initial state. The arguments must outlive it.
  Forcing(const Sample& sample, Stepper& stepper, int member, Device& device,
          const Communicator& world);

  // Sets the inputs of the step that ends at `end_time`.
  void apply(double dt, double end_time);

  // Call once the initial state is complete.
  void start_absorbers(Device& device);

  // Qbar by face: NaN where there is no absorbing outlet.
  [[nodiscard]] std::vector<double> mean_outflows() const;
  void restore(std::span<const double> mean_outflows);

 private:
  void set_force(double time);

  const Problem& problem_;
  const Domain& domain_;
  Scales scales_;
  Stepper& stepper_;
  int member_;
  const Communicator& world_;
  std::vector<Absorber> absorbers_;
  std::vector<WomersleyInlet> inlets_;
  std::vector<double> face_records_;  // as on the device, but for what the outlets' kernels add
  std::vector<double> term_vectors_;
  bool formulas_vary_;
};

}  // namespace tercet::vms

// What drives one sample: its force and its boundary values. Every call is collective.
#pragma once

#include "apps/vms/setup/scales.h"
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

  std::vector<double> is_inlet;  // by face: see open_inlets.h

 private:
  void set_force(double time);

  const Problem& problem_;
  const Domain& domain_;
  std::optional<VectorFormula> local_force_;
  double ramp_;
  Stepper& stepper_;
  int member_;
  const Communicator& world_;
  std::vector<WomersleyInlet> inlets_;
  std::vector<double> face_records_;  // as on the device, but for what the outlets' kernels add
  std::vector<double> term_vectors_;
  bool formulas_vary_;
};

}  // namespace tercet::vms

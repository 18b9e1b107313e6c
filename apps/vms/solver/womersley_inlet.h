// An inlet whose profile changes through the cycle:
//   Q(t) phi_0 + Re sum Q_k (phi_k - phi_0) exp(i k omega t)
#pragma once

#include "apps/vms/passes/stepper.h"

namespace tercet::vms {

class WomersleyInlet {
 public:
  // Throws InputError if the face's flow rate does. The stepper must outlive it.
  WomersleyInlet(const Problem& problem, const InletShapes& shapes, Stepper& stepper, int member,
                 Device& device);

  // Sets the velocities of its boundary terms.
  void apply(double time);

 private:
  const Face& face_;
  Device& device_;
  Buffer<double>& term_vectors_;
  Index first_term_;  // of the member
  Point direction_;
  Harmonics flow_rate_;
  Buffer<int> terms_;
  Buffer<double> shapes_;
};

}  // namespace tercet::vms

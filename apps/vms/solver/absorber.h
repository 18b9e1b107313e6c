// An outlet that lets sound leave: its pressure rises by c (Q - Qbar)/A, where Qbar follows the
// outflow Q slowly. Both stay on the device. Every call is collective.
#pragma once

#include "apps/vms/passes/stepper.h"
#include "apps/vms/setup/scales.h"

namespace tercet::vms {

class Absorber {
 public:
  // Starts Qbar at the outflow of the member's present state. The stepper must outlive it.
  Absorber(const Domain& domain, std::size_t face, Stepper& stepper, int member, Device& device,
           const Communicator& world);

  [[nodiscard]] std::size_t face() const { return face_; }

  // Sets the face's record for the next step, in which it would otherwise have `pressure`.
  void apply(double dt, double pressure, const Scales& scales);

  [[nodiscard]] double mean_outflow() const { return mean_outflow_.to_vector().front(); }

  // A NaN starts it afresh.
  void set_mean_outflow(double value);

 private:
  void find_outflow(Buffer<double>& outflow);

  Device& device_;
  Arrays& arrays_;
  std::size_t face_;
  double area_;
  Index first_node_;  // of the member's state
  Index record_;      // the place of the member's record of the face
  Buffer<int> nodes_;
  Buffer<double> normals_;
  Buffer<double> terms_;
  Buffer<double> outflow_, mean_outflow_;
  Reducer reducer_;
};

}  // namespace tercet::vms

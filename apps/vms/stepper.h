// The solver's arrays on the device, and the two passes of a step over them.
#pragma once

#include "apps/vms/boundary.h"
#include "common/device/buffer.h"
#include "common/reduce/reducer.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// The layouts are in kernels/vms/types.h.
struct Arrays {
  Buffer<double> state;
  Buffer<double> nodes;
  Buffer<double> subscales;
  Buffer<double> minus_force;  // a record per node, or empty
  Buffer<double> faces;
  Buffer<double> term_vectors;
};

class Stepper {
 public:
  // Finds the masses and Lambda. The fluid is at rest, and every face record is zero. Collective.
  Stepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count, Device& device,
          const Communicator& world);

  [[nodiscard]] const std::vector<double>& masses() const { return masses_; }  // lumped, by node
  [[nodiscard]] double eigenvalue_bound() const { return eigenvalue_bound_; }
  [[nodiscard]] Arrays& arrays() { return arrays_; }
  [[nodiscard]] const Arrays& arrays() const { return arrays_; }

  // Updates the subscales, and sums the residuals over all ranks. Collective.
  void element_pass(Coefficients coefficients);

  // Steps the state, and returns the largest speed on any rank: infinite if a value is not finite.
  // Collective.
  double node_pass(double dt);

  // A sample of SAMPLE_SIZE values at each of these nodes.
  [[nodiscard]] std::vector<double> sample(std::span<const int> nodes) const;

 private:
  template <auto Kernel, class... Extra>
  void sum_over_elements(Extra&... extra);

  Device& device_;
  Index node_count_;
  Buffer<TetBlock> blocks_;
  Buffer<int> shared_blocks_;
  Buffer<int> inner_blocks_;
  Buffer<int> corners_;
  Buffer<int> first_corner_;
  Buffer<ShortIndex> partial_corners_;
  Buffer<int> partial_nodes_;  // padded, since kernels fetch ahead through it
  Buffer<int> first_partial_;
  Buffer<int> node_partials_;
  Buffer<double> partials_;
  Buffer<int> first_term_;
  Buffer<int> term_faces_;
  Teams node_teams_;
  Buffer<double> team_speeds_;
  Arrays arrays_;
  HaloExchange halo_;
  Reducer reducer_;
  std::vector<double> masses_;
  double eigenvalue_bound_ = 0;
};

// The sum over all ranks of w_A . (u_A, p_A) at a list of nodes, without leaving the device.
class WeightedSum {
 public:
  WeightedSum(Device& device, const Communicator& world, std::span<const int> nodes,
              std::span<const double> weights);

  // Collective.
  [[nodiscard]] double of(const Buffer<double>& state);

 private:
  Device& device_;
  Buffer<int> nodes_;
  Buffer<double> weights_;
  Buffer<double> terms_;
  Reducer reducer_;
};

}  // namespace tercet::vms

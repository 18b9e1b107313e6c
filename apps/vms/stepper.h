// The solver's arrays on the device, and the two passes of a step over them.
#pragma once

#include <memory>

#include "apps/vms/block_lists.h"
#include "apps/vms/boundary.h"
#include "common/device/launch.h"
#include "common/reduce/reducer.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// The layouts are in kernels/vms/types.h.
struct Arrays {
  Buffer<double> nodes;
  Buffer<double> flows;  // a batch's, in place of those in `nodes`
  Buffer<double> subscales;
  // These hold all of one lane, and then all of the next.
  Buffer<double> state;
  Buffer<double> minus_force;  // a record per node, or empty
  Buffer<double> faces;
  Buffer<double> term_vectors;
};

class Stepper {
 public:
  // It only finds the masses and Lambda, or steps one sample in lane 0, or a batch of BATCH_WIDTH
  // lanes.
  enum class Use { geometry, single, batch };

  // Finds the masses and Lambda. The fluid is at rest, and every face record is zero. Collective.
  Stepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count, Device& device,
          const Communicator& world, Use use = Use::single);

  [[nodiscard]] const std::vector<double>& masses() const { return masses_; }  // lumped, by node
  [[nodiscard]] double eigenvalue_bound() const { return eigenvalue_bound_; }
  [[nodiscard]] const std::vector<double>& node_bounds() const {
    return node_bounds_;
  }  // whose largest is Lambda
  [[nodiscard]] LaneLayout layout() const;
  [[nodiscard]] Arrays& arrays() { return arrays_; }
  [[nodiscard]] const Arrays& arrays() const { return arrays_; }

  // Writes one lane's part of an array.
  static void write(Buffer<double>& array, int lane, std::span<const double> values) {
    array.write(values, lane * std::ssize(values));
  }

  void set_force(int lane, std::span<const double> minus_force);
  void set_fluid(int lane, double viscosity, double sound_speed);
  void set_speed_limit(int lane, double limit);  // infinite for a lane that no longer matters

  // Updates the subscales, and sums the residuals over all ranks. Collective.
  void element_pass(double dt);

  // Steps the state.
  void node_pass(double dt);

  // Whether the last node pass left any speed over its lane's limit, or any value that is not
  // finite. An element pass that is queued first changes neither this nor the state. Collective.
  [[nodiscard]] bool is_over_limit() { return reducer_.finish_max() > 1; }

  [[nodiscard]] std::vector<double> state(int lane = 0) const;

  // A sample of SAMPLE_SIZE values at each of these nodes, or at all.
  [[nodiscard]] std::vector<double> sample(std::span<const int> nodes, int lane = 0) const;
  [[nodiscard]] std::vector<double> sample_all() const;

  // Launches a kernel whose first arguments are the layout, and the sums of the last element pass.
  template <auto Kernel, class... Others>
  void launch_on_sums(Index items, Others&&... others) const {
    launch<Kernel>(device_, teams_sharing(device_, items), layout(), first_partial_, node_partials_,
                   partials_, others...);
  }

  // Between the passes: see unloaded_flows in kernels/vms/openings.h.
  void find_unloaded_flows(const Buffer<int>& items, const Buffer<double>& normals, double dt,
                           Buffer<double>& flow_terms) const;

  // Makes sample() give these sums of a single run, SUM_SIZE to a node, until the next pass.
  void restore_sums(const TetPart& part, std::span<const double> sums);

 private:
  template <class Run>
  void sum_over_blocks(const Run& run);
  template <auto Kernel, class... Extra>
  void sum_over_elements(Extra&&... extra);
  void find_masses(const TetPart& part, const Communicator& world);
  void set_fluid_value(int kind, int lane, double value);

  Device& device_;
  int width_ = 1;
  Index node_count_;
  double elements_per_block_;
  BlockLists lists_;
  Buffer<double> geometry_;  // a batch's: see batch_element_step
  Buffer<int> first_partial_;
  Buffer<int> node_partials_;
  Buffer<double> partials_;
  Buffer<int> first_term_;
  Buffer<int> term_faces_;
  Teams node_teams_;
  Buffer<double> team_speeds_;
  std::array<double, FLUID_VALUES * BATCH_WIDTH> fluid_values_{};
  Buffer<double> fluids_;  // the same on the device
  Arrays arrays_;
  std::unique_ptr<HaloExchange> halo_;
  Reducer reducer_;
  std::vector<double> masses_, node_bounds_;
  double eigenvalue_bound_ = 0;
};

}  // namespace tercet::vms

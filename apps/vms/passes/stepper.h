// The solver's arrays on the device, and the two passes of a step over them.
#pragma once

#include <functional>
#include <memory>

#include "apps/vms/passes/block_lists.h"
#include "apps/vms/setup/boundary.h"
#include "common/device/launch.h"
#include "common/reduce/reducer.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// Generated from the kernels' array sets.
template <class Real>
struct NodeSumsOf;
template <class Real>
struct BoundaryArraysOf;
template <class Real>
struct PlainListsOf;

// The layouts are in kernels/vms/types.h.
struct Arrays {
  Buffer<double> nodes;
  Buffer<double> subscales;
  // These hold all of one member, and then all of the next.
  Buffer<double> state;
  Buffer<double> minus_force;  // a record per node, or empty
  Buffer<double> faces;
  Buffer<double> term_vectors;
};

// What a single run and a batch have in common. Each has its own layout and kernels.
class Stepper {
 public:
  virtual ~Stepper() = default;

  [[nodiscard]] const std::vector<double>& masses() const { return masses_; }  // lumped, by node
  [[nodiscard]] double eigenvalue_bound() const { return eigenvalue_bound_; }
  // Each node's Gershgorin bound. The largest over all ranks is Lambda, the eigenvalue_bound().
  [[nodiscard]] const std::vector<double>& node_bounds() const { return node_bounds_; }
  [[nodiscard]] MemberLayout layout() const { return layout_; }
  [[nodiscard]] Arrays& arrays() { return arrays_; }
  [[nodiscard]] const Arrays& arrays() const { return arrays_; }

  // Writes one member's part of an array.
  static void write(Buffer<double>& array, int member, std::span<const double> values) {
    array.write(values, member * std::ssize(values));
  }

  void set_force(int member, std::span<const double> minus_force);
  void set_fluid(int member, double viscosity, double sound_speed);
  void set_speed_limit(int member, double limit);  // infinite for a member that no longer matters

  // Updates the subscales, and sums the residuals over all ranks. Collective.
  virtual void element_pass(double dt) = 0;

  // Steps the state.
  void node_pass(double dt);

  // Whether the last node pass left any speed over its member's limit, or any value that is not
  // finite. An element pass that is queued first changes neither this nor the state. Collective.
  [[nodiscard]] bool is_over_limit() { return reducer_.finish_max() > 1; }

  [[nodiscard]] std::vector<double> state(int member = 0) const;

  // A reading of READING_SIZE values at each of these nodes, or at all.
  [[nodiscard]] std::vector<double> read(std::span<const int> nodes, int member = 0) const;
  [[nodiscard]] std::vector<double> read_all() const;

  // As kernels take them.
  [[nodiscard]] NodeSumsOf<double> sums() const;
  [[nodiscard]] BoundaryArraysOf<double> boundary() const;
  [[nodiscard]] virtual const Buffer<double>& flows() const {
    return arrays_.nodes;
  }  // extrapolated

  // Makes read() give these sums of a single run, SUM_SIZE to a node, until the next pass.
  void restore_sums(const TetPart& part, std::span<const double> sums);

 protected:
  // Finds the masses and Lambda, with the plain kernels' lists and layout.
  Stepper(const TetPart& part, const BoundaryTerms& terms, Device& device,
          const Communicator& world);

  // Makes the halo carry the values of partials in the current layout.
  void connect(const TetPart& part, const Communicator& world);

  // The arrays that only stepping needs, in the current layout.
  void allocate_for_steps(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count);

  // Calls run(blocks, teams) for each list of blocks. The teams have their points and scratch.
  void sum_over_blocks(const std::function<void(const Buffer<BlockWork>&, Teams)>& run);

  [[nodiscard]] PlainListsOf<double> plain_lists(const Buffer<BlockWork>& blocks) const;

  virtual void launch_node_step(double dt) = 0;

  // A DrivingOf<double>, of which each namespace of kernels has its own.
  template <class Set>
  [[nodiscard]] Set driving(double dt) const {
    return {.dt = dt,
            .fluids = fluids_,
            .forced_nodes = arrays_.minus_force.size() > 0 ? node_count_ : 0,
            .minus_force = arrays_.minus_force};
  }

  Device& device_;
  Index node_count_;
  MemberLayout layout_;
  double elements_per_block_;
  BlockLists lists_;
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

 private:
  void find_masses(const TetPart& part, const Communicator& world);
  void set_fluid_value(int kind, int member, double value);

  std::unique_ptr<HaloExchange> halo_;
  Reducer reducer_;
  std::vector<double> masses_, node_bounds_;
  double eigenvalue_bound_ = 0;
};

// The fluid is at rest, and every face record is zero. With no count of faces it only finds the
// masses and Lambda, the bound on the Laplacian's eigenvalues. Collective.
std::unique_ptr<Stepper> make_stepper(const TetPart& part, const BoundaryTerms& terms,
                                      std::optional<std::size_t> face_count, Device& device,
                                      const Communicator& world,
                                      Schedule schedule = Schedule::single);

// The device memory of a stepper, on a usual mesh.
double stepper_bytes_per_element(bool is_batch);

std::vector<const KernelModule*> modules_of(Schedule schedule);

}  // namespace tercet::vms

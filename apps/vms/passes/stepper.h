// The solver's arrays on the device, and the two passes of a step over them. The host sees doubles
// in either precision.
#pragma once

#include <memory>

#include "apps/vms/passes/masses.h"
#include "apps/vms/setup/boundary.h"
#include "kernels/vms/types.h"

namespace tercet::vms {

// As the kernels of the same names take them.
struct FlowList {
  Buffer<int> items;
  Buffer<double> normals, terms;
};

struct WallList {
  Index node_count = 0;
  Buffer<int> nodes;
  Buffer<double> normals, second_normals;
};

// kernels/vms/types.h has the layouts.
class Stepper {
 public:
  virtual ~Stepper() = default;

  // Writes one member's part of an array.
  static void write(Buffer<double>& array, int member, std::span<const double> values) {
    array.write(values, member * std::ssize(values));
  }

  virtual void set_force(int member, std::span<const double> records) = 0;
  virtual void set_fluid(int member, double viscosity, double sound_speed) = 0;
  // It is infinite for a member that no longer matters.
  virtual void set_speed_limit(int member, double limit) = 0;

  // Updates the subscales, and sums the residuals over all ranks. Collective.
  virtual void element_pass(double dt) = 0;

  // Steps the state.
  virtual void node_pass(double dt) = 0;

  // Whether the last node pass left any speed over its member's limit, or any value that is not
  // finite. An element pass that is queued first changes neither this nor the state. Collective.
  [[nodiscard]] virtual bool is_over_limit() = 0;

  virtual void find_unloaded_flows(FlowList& list, double dt) const = 0;
  virtual void add_wall_shear(const WallList& list, int member, double weight,
                              Buffer<double>& shears) const = 0;

  [[nodiscard]] std::vector<double> state(int member = 0) const;

  // A reading of READING_SIZE values at each of these nodes, or at all.
  [[nodiscard]] virtual std::vector<double> read(std::span<const int> nodes, int member) const = 0;
  [[nodiscard]] std::vector<double> read_all() const;

  // What else a single run's checkpoint holds. A tile's subscales are by element, vertex and
  // component. After set_residuals(), read() gives those (Ru, Rp) until the next element pass.
  [[nodiscard]] virtual std::vector<double> flows() const = 0;
  virtual void set_flows(std::span<const double> flows) = 0;
  [[nodiscard]] virtual std::vector<double> subscales(std::size_t tile) const = 0;
  virtual void set_subscales(std::size_t tile, std::span<const double> values) = 0;
  virtual void set_residuals(std::span<const double> residuals) = 0;

  const TetPart& part;
  const Masses masses;
  const int members;
  Buffer<double> states, faces, term_vectors;

 protected:
  Stepper(const TetPart& its_part, const BoundaryTerms& terms, const Config& config,
          int member_count, Device& device, const Communicator& world);
};

// The fluid is at rest, and every face record is zero. The config gives the faces, the schedule and
// the precision. The part must outlive the stepper. Collective.
std::unique_ptr<Stepper> make_stepper(const TetPart& part, const BoundaryTerms& terms,
                                      const Config& config, int members, Device& device,
                                      const Communicator& world);

// The device memory of a stepper, on a usual mesh.
double stepper_bytes_per_element(Precision precision, int members);

std::vector<const KernelModule*> modules_of(const Config& config);
const KernelModule* batch_module_of(const Config& config);  // which a batch needs as well

}  // namespace tercet::vms

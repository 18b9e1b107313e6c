// What the modes that have a mesh share.
#pragma once

#include "apps/bdf/flow/discretisation.h"
#include "common/run/app.h"

namespace tercet::bdf {

// A mesh in the three forms that a run needs in turn: its source, this rank's part on the host, and
// that part on the device. The samples of an ensemble share one.
class SharedMesh {
 public:
  // Throws InputError.
  SharedMesh(const FlowConfig& config, HexBox::Shares shares) : source_(config.flow.mesh, shares) {}

  [[nodiscard]] const MeshSource& source() const { return source_; }

  // The first call of each makes it. Collective.
  const RankMesh& part(const Communicator& world);
  Discretisation& on_device(Device& device, const Communicator& world, Method method);

  [[nodiscard]] bool is_on_device() const { return discretisation_.has_value(); }

 private:
  MeshSource source_;
  std::optional<RankMesh> part_;
  std::optional<Discretisation> discretisation_;
};

class MeshCase : public Case {
 public:
  [[nodiscard]] double memory_bytes(int rank, int ranks) const final;
  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override;
  void require_size(int ranks) const final;
  void try_device(const RunContext& run, Device& device) const final;
  void prepare(const RunContext& run) override { mesh_->part(run.world); }

 protected:
  MeshCase(FlowConfig config, std::shared_ptr<SharedMesh> mesh)
      : config_(std::move(config)), mesh_(std::move(mesh)) {}
  explicit MeshCase(const FlowConfig& config)
      : MeshCase(config, std::make_shared<SharedMesh>(config, HexBox::Shares::blocks)) {}

  [[nodiscard]] const FlowConfig& config() const { return config_; }
  [[nodiscard]] const std::shared_ptr<SharedMesh>& mesh() const { return mesh_; }

  // Whether another deck's benchmark has this case's mesh and solver.
  [[nodiscard]] bool is_posed_by(const FlowConfig& other) const {
    return other.flow == config_.flow && mesh_->source().holds(other.flow.mesh);
  }

  void set_precision(Precision precision) { config_.method.precision = precision; }

  // Whether the deck alone shows that no geometry need be kept for each point.
  [[nodiscard]] bool is_plainly_affine() const {
    const MeshConfig& mesh = config_.flow.mesh;
    return mesh.is_plain_box() && mesh.box.deformation == 0 && !config_.method.stores_geometry;
  }

  // Of one component on one rank.
  [[nodiscard]] double field_bytes(int rank, int ranks) const;

  [[nodiscard]] Facts facts_with(std::vector<std::string> result_names) const;

 private:
  [[nodiscard]] virtual double bytes_per_point() const = 0;
  [[nodiscard]] virtual bool convects() const { return false; }
  [[nodiscard]] bool uses_multigrid() const {
    return config_.flow.pressure.method == PressureMethod::multigrid;
  }

  FlowConfig config_;
  std::shared_ptr<SharedMesh> mesh_;
};

}  // namespace tercet::bdf

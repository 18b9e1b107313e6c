// What the modes that have a mesh share.
#pragma once

#include <utility>

#include "apps/bdf/sem/element_shape.h"
#include "apps/bdf/sem/flops.h"
#include "apps/bdf/sem/operators.h"
#include "common/run/app.h"

namespace tercet::bdf {

class MeshCase : public Case {
 public:
  [[nodiscard]] double memory_bytes(int rank, int ranks) const final {
    return bytes_per_point() / sizeof(double) * field_bytes(rank, ranks);
  }

  [[nodiscard]] MemoryExtras memory_extras(int rank, int ranks) const override {
    return {.largest_array = 9 * field_bytes(rank, ranks)};  // the cofactors
  }

  // One element of the degree needs as many lanes and as much local memory as any mesh.
  void try_device(const RunContext& run, Device& device) const final {
    HexBoxShape element = mesh();
    element.elements = {1, 1, 1};
    element.deformation = 0;
    Operators operators(device, run.world, element);
    if (!convects()) return;
    Field terms = operators.space().zeros(3), none;
    operators.convect(config_.flow.dealias, operators.space().zeros(3), {}, terms, none);
  }

  void prepare(const RunContext& run) override {
    if (std::exchange(*is_checked_, true)) return;
    run.world.together([&] { require_addressable(mesh(), run.world.size(), config_.size_origin); });
    require_unfolded(mesh(), run.world, config_.shape_origin);
  }

 protected:
  explicit MeshCase(FlowConfig config) : config_(std::move(config)) {}

  void share_mesh_check(const MeshCase& other) { is_checked_ = other.is_checked_; }

  [[nodiscard]] const FlowConfig& config() const { return config_; }

  // Of one component on one rank.
  [[nodiscard]] double field_bytes(int rank, int ranks) const {
    const Index elements = EvenSplit{mesh().element_count(), ranks}.size(rank);
    return sizeof(double) * static_cast<double>(elements * mesh().element_points());
  }

  [[nodiscard]] Facts facts_with(std::vector<std::string> result_names) const {
    return {.description = to_text(mesh()),
            .work = mesh().point_count(),
            .work_unit = "point",
            .size_origin = config_.size_origin,
            .result_names = std::move(result_names),
            .modules = Operators::modules(mesh().degree),
            .has_state = false,
            .flops = flops_per_point(mesh().degree)};
  }

 private:
  [[nodiscard]] const HexBoxShape& mesh() const { return config_.flow.mesh; }
  [[nodiscard]] virtual double bytes_per_point() const = 0;
  [[nodiscard]] virtual bool convects() const { return false; }

  FlowConfig config_;
  std::shared_ptr<bool> is_checked_ = std::make_shared<bool>();
};

}  // namespace tercet::bdf

// What the modes that have a mesh share.
#pragma once

#include <utility>

#include "apps/bdf/element_shape.h"
#include "apps/bdf/flops.h"
#include "apps/bdf/operators.h"
#include "common/run/app.h"

namespace tercet::bdf {

class MeshCase : public Case {
 public:
  [[nodiscard]] double memory_bytes(int rank, int ranks) const final {
    const Index elements = EvenSplit{mesh().element_count(), ranks}.size(rank);
    return bytes_per_point() * static_cast<double>(elements * mesh().element_points());
  }

  void prepare(const RunContext& run) final {
    if (std::exchange(*is_checked_, true)) return;
    run.world.together([&] { require_addressable(mesh(), run.world.size(), config_.size_origin); });
    require_unfolded(mesh(), run.world, config_.shape_origin);
  }

 protected:
  explicit MeshCase(FlowConfig config) : config_(std::move(config)) {}

  void share_mesh_check(const MeshCase& other) { is_checked_ = other.is_checked_; }

  [[nodiscard]] const FlowConfig& config() const { return config_; }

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

  FlowConfig config_;
  std::shared_ptr<bool> is_checked_ = std::make_shared<bool>();
};

}  // namespace tercet::bdf

#include "apps/bdf/cases/mesh_case.h"

#include <fmt/format.h>

#include "apps/bdf/cases/modules.h"
#include "apps/bdf/flow/filter.h"
#include "apps/bdf/solvers/gmres.h"
#include "apps/bdf/solvers/multigrid/coarsening.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"

namespace tercet::bdf {

const RankMesh& SharedMesh::part(const Communicator& world) {
  return part_ ? *part_ : part_.emplace(source_, world);
}

Discretisation& SharedMesh::on_device(Device& device, const Communicator& world, Method method) {
  return discretisation_ ? *discretisation_
                         : discretisation_.emplace(device, world, part(world), method);
}

double MeshCase::memory_bytes(int rank, int ranks) const {
  // The plain kernels' fluxes: three fields, and three in floats on each of up to two levels.
  const int fluxes = config_.method.kernels == Kernels::tuned ? 0 : 5;
  return (bytes_per_point() / sizeof(double) + fluxes) * field_bytes(rank, ranks);
}

MemoryExtras MeshCase::memory_extras(int rank, int ranks) const {
  constexpr int cofactors = 9;
  // Measured on every rank while multigrid is set up: for each element, and to start hypre.
  constexpr double coarse_bytes_per_element = 10'000, hypre_bytes = 70e6;
  const auto elements = static_cast<double>(mesh_->source().element_count());
  return {
      .reading = uses_multigrid() ? coarse_bytes_per_element * elements +
                                        (elements > CoarseLimits().factors ? hypre_bytes : 0) +
                                        memory_bytes(rank, ranks) / 4
                                  : 0,
      .largest_array = (uses_multigrid() ? Gmres::restart : cofactors) * field_bytes(rank, ranks)};
}

void MeshCase::require_size(int ranks) const {
  const Index most_with_multigrid = CoarseLevel::most_elements();
  const Index elements = mesh_->source().element_count();
  require_addressable(config_.flow.mesh, elements / ranks);
  if (!uses_multigrid() || elements <= most_with_multigrid) return;
  throw InputError(
      fmt::format("{} gives {} elements, more than the {} elements that multigrid takes: use "
                  "fewer, of a higher degree",
                  config_.flow.mesh.size_origin.text, elements, most_with_multigrid));
}

// One element of the degree needs as many lanes and as much local memory as any mesh.
void MeshCase::try_device(const RunContext& run, Device& device) const {
  if (device.is_synchronous()) return;
  const Flow& flow = config_.flow;
  const MeshSource cube({.degree = flow.mesh.degree}, HexBox::Shares::runs);
  const RankMesh part(cube, run.world);
  Discretisation element(device, run.world, part, config_.method);
  Operators& operators = element.operators;
  if (uses_multigrid()) element.multigrid({}, flow.pressure.smoothing);
  if (!convects()) return;
  const Filter filter(operators, flow.filter);
  Field terms = operators.space().zeros(3), none;
  operators.convect(flow.dealias, operators.space().zeros(3), {}, terms, none);
}

double MeshCase::field_bytes(int rank, int ranks) const {
  const Index elements = EvenSplit{mesh_->source().element_count(), ranks}.size(rank);
  return sizeof(double) * static_cast<double>(elements * config_.flow.mesh.element_points());
}

Case::Facts MeshCase::facts_with(std::vector<std::string> result_names) const {
  const MeshSource& source = mesh_->source();
  const MeshConfig& mesh = config_.flow.mesh;
  Facts facts{.description = source.description(),
              .work = source.element_count() * mesh.element_points(),
              .work_unit = "point",
              .size_origin = mesh.size_origin.text,
              .result_names = std::move(result_names),
              .findings = config_.findings,
              .input_files = source.input_files(),
              .modules = mesh_modules(config_),
              .has_state = false};
  if (!uses_multigrid()) return facts;
  if (!hypre_is_built_in() && source.element_count() > CoarseLimits().factors) {
    facts.findings.push_back(warning(
        "no-hypre",
        "this build has no hypre, so every rank solves multigrid's coarse level directly, which is "
        "slow for so many elements"));
  }
  return facts;
}

}  // namespace tercet::bdf

#include "apps/bdf/cases/modules.h"

#include "apps/bdf/solvers/multigrid/multigrid.h"
#include "modules/bdf_boundaries_module.h"
#include "modules/bdf_coarse_module.h"
#include "modules/bdf_conjugate_gradients_module.h"
#include "modules/bdf_corrections_module.h"
#include "modules/bdf_diagonalisation_module.h"
#include "modules/bdf_filters_module.h"
#include "modules/bdf_history_module.h"
#include "modules/bdf_joints_module.h"
#include "modules/bdf_measurements_module.h"
#include "modules/bdf_plain_module.h"
#include "modules/bdf_plain_smoother_module.h"
#include "modules/bdf_precision_module.h"
#include "modules/bdf_scalars_module.h"
#include "modules/bdf_smoother_module.h"
#include "modules/bdf_transfers_module.h"
#include "modules/bdf_vectors_module.h"
#include "modules/gather_module.h"
#include "modules/halo_module.h"

namespace tercet::bdf {

// Every mode's solvers have a part in floats.
Modules mesh_modules(const FlowConfig& config) {
  const auto [kernels, own, stores_geometry] = config.method;
  const int degree = config.flow.mesh.degree;
  Modules all{module_for(own, bdf_corrections_module, bdf_corrections_single_module),
              &bdf_scalars_module()};
  for (const Precision precision : {own, Precision::in_single}) {
    all.insert(all.end(),
               {kernels == Kernels::plain
                    ? module_for(precision, bdf_plain_module, bdf_plain_single_module)
                    : &ElementMatrices::tuned_module(degree, precision)(),
                module_for(precision, bdf_vectors_module, bdf_vectors_single_module),
                module_for(precision, bdf_conjugate_gradients_module,
                           bdf_conjugate_gradients_single_module),
                module_for(precision, bdf_boundaries_module, bdf_boundaries_single_module),
                module_for(precision, gather_module, gather_single_module),
                module_for(precision, halo_module, halo_single_module)});
  }
  if (config.flow.pressure.method != PressureMethod::multigrid) return all;
  all.insert(all.end(), {&bdf_coarse_module(), &bdf_joints_module(), &bdf_transfers_module(),
                         module_for(own, bdf_precision_module, bdf_precision_single_module)});
  for (const int level : Multigrid::smoothed_degrees(degree))
    all.push_back(
        &(kernels == Kernels::plain ? bdf_plain_smoother_module : bdf_smoother_variant(level))());
  return all;
}

Modules flow_modules(const FlowConfig& config) {
  const Flow& flow = config.flow;
  Modules all;
  const auto add_if = [&](bool is_needed, ModuleGetter in_double, ModuleGetter in_single) {
    if (is_needed) all.push_back(module_for(config.method.precision, in_double, in_single));
  };
  add_if(true, bdf_history_module, bdf_history_single_module);
  add_if(flow.pressure.method == PressureMethod::fdm, bdf_diagonalisation_module,
         bdf_diagonalisation_single_module);
  add_if(flow.filter.type != FilterType::none && config.method.kernels == Kernels::plain,
         bdf_filters_module, bdf_filters_single_module);
  add_if(!flow.face_groups().empty() || !flow.probes.empty() || flow.averaging,
         bdf_measurements_module, bdf_measurements_single_module);
  return all;
}

}  // namespace tercet::bdf

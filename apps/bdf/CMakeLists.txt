add_library(tercet_bdf STATIC)
tercet_use_precompiled_headers(tercet_bdf)
tercet_add_batch(tercet_bdf deck cold
  deck/deck.cpp deck/faces.cpp deck/key_tables.cpp deck/mesh_source.cpp deck/presets.cpp
  deck/pressure_method.cpp)
tercet_add_batch(tercet_bdf cases cold
  cases/flow_case.cpp cases/mesh_case.cpp cases/modules.cpp benchmarks/bp5.cpp benchmarks/bps5.cpp
  benchmarks/update_benchmark.cpp results/simulation.cpp)
tercet_add_batch(tercet_bdf updates hot
  benchmarks/update_trial.cpp benchmarks/updates.cpp)
tercet_add_batch(tercet_bdf sem hot
  sem/algebra.cpp sem/basis.cpp sem/constraints.cpp sem/element_matrices.cpp sem/element_shape.cpp
  sem/geometry.cpp sem/nodes.cpp sem/operators.cpp sem/rank_mesh.cpp sem/space.cpp)
tercet_add_batch(tercet_bdf solvers hot
  solvers/arnoldi.cpp solvers/conjugate_gradients.cpp solvers/diagonalisation.cpp solvers/gmres.cpp
  solvers/corrections.cpp solvers/helmholtz.cpp solvers/mixed_cg.cpp)
tercet_add_batch(tercet_bdf flow hot
  boundary/boundary_terms.cpp boundary/face_forces.cpp boundary/face_values.cpp
  boundary/outflows.cpp boundary/wall_watch.cpp flow/discretisation.cpp flow/filter.cpp
  flow/float_limits.cpp flow/forcing.cpp flow/history.cpp
  flow/mean_velocity.cpp flow/pressure_lag.cpp flow/pressure_solver.cpp flow/projection.cpp
  flow/runaway.cpp flow/sentinels.cpp flow/solver.cpp flow/step_control.cpp flow/tolerances.cpp)
tercet_add_batch(tercet_bdf results hot
  results/checkpoint.cpp results/diagnostics.cpp results/fields.cpp results/gauges.cpp
  results/probe_sites.cpp results/profile.cpp results/time_averages.cpp)
tercet_add_batch(tercet_bdf coarse hot
  solvers/multigrid/algebraic_levels.cpp solvers/multigrid/coarse_level.cpp
  solvers/multigrid/direct_solver.cpp solvers/multigrid/multigrid.cpp boundary/surface_potential.cpp)
tercet_add_batch(tercet_bdf smoothing hot
  solvers/multigrid/level_fields.cpp solvers/multigrid/schwarz.cpp
  solvers/multigrid/smoothed_level.cpp solvers/multigrid/box_modes.cpp
  solvers/multigrid/joints.cpp solvers/multigrid/stacks.cpp)
tercet_add_batch(tercet_bdf line_modes hot
  solvers/line_modes.cpp)

include(degrees.cmake)
set(both PRECISIONS double float)
foreach(path boundaries filters history measurements plain updates vectors
             solvers/conjugate_gradients solvers/corrections solvers/diagonalisation)
  cmake_path(GET path FILENAME module)
  tercet_add_kernels(tercet_bdf bdf_${module} tercet::bdf kernels/bdf/${path}.h ${both})
endforeach()
tercet_add_kernels(tercet_bdf bdf_elements tercet::bdf kernels/bdf/elements.h ${both}
                   ${by_degree} BUILT ${host_degrees} BUILT_FOR_GPUS ${gpu_degrees})
tercet_add_kernels(tercet_bdf bdf_scalars tercet::bdf kernels/bdf/solvers/scalars.h)
tercet_add_kernels(tercet_bdf bdf_coarse tercet::bdf kernels/bdf/multigrid/coarse.h)
tercet_add_kernels(tercet_bdf bdf_joints tercet::bdf kernels/bdf/multigrid/joints.h PRECISIONS float)
tercet_add_kernels(tercet_bdf bdf_plain_smoother tercet::bdf kernels/bdf/multigrid/plain.h PRECISIONS float)
tercet_add_kernels(tercet_bdf bdf_precision tercet::bdf kernels/bdf/multigrid/precision.h ${both})
tercet_add_kernels(tercet_bdf bdf_smoother tercet::bdf kernels/bdf/multigrid/smoother.h PRECISIONS float
                   ${by_degree} BUILT ${host_levels} BUILT_FOR_GPUS ${gpu_levels})
tercet_add_kernels(tercet_bdf bdf_transfers tercet::bdf kernels/bdf/multigrid/transfers.h PRECISIONS float)
target_link_libraries(tercet_bdf PUBLIC tercet_common PRIVATE Eigen3::Eigen)

if(TERCET_WITH_HYPRE)
  tercet_add_batch(tercet_bdf hypre cold solvers/multigrid/coarsening_hypre.cpp)
  target_link_libraries(tercet_bdf PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX)
  target_include_directories(tercet_bdf SYSTEM PRIVATE ${hypre_folders})
else()
  target_sources(tercet_bdf PRIVATE solvers/multigrid/coarsening_absent.cpp)
endif()

add_executable(tercet-bdf)
tercet_use_precompiled_headers(tercet-bdf)
tercet_add_batch(tercet-bdf main cold main.cpp)
target_link_libraries(tercet-bdf PRIVATE tercet_bdf)
install(TARGETS tercet-bdf DESTINATION bin)

add_library(tercet_bdf STATIC
  benchmarks/bp5.cpp
  benchmarks/bps5.cpp
  benchmarks/update_benchmark.cpp
  benchmarks/update_trial.cpp
  benchmarks/updates.cpp
  boundary/boundary_terms.cpp
  boundary/face_values.cpp
  boundary/wall_watch.cpp
  deck/deck.cpp
  deck/faces.cpp
  deck/mesh_source.cpp
  deck/mesh_table.cpp
  deck/physics.cpp
  deck/presets.cpp
  deck/solver_table.cpp
  flow/filter.cpp
  flow/forcing.cpp
  flow/mean_velocity.cpp
  results/simulation.cpp
  flow/solver.cpp
  flow/step_size.cpp
  cases/flow_case.cpp
  cases/mesh_case.cpp
  results/checkpoint.cpp
  results/diagnostics.cpp
  results/fields.cpp
  results/gauges.cpp
  results/probe_sites.cpp
  results/profile.cpp
  results/time_averages.cpp
  sem/algebra.cpp
  sem/basis.cpp
  sem/constraints.cpp
  sem/element_shape.cpp
  sem/geometry.cpp
  sem/nodes.cpp
  sem/operators.cpp
  sem/rank_mesh.cpp
  sem/space.cpp
  solvers/arnoldi.cpp
  solvers/conjugate_gradients.cpp
  solvers/diagonalisation.cpp
  flow/discretisation.cpp
  solvers/gmres.cpp
  solvers/helmholtz.cpp
  solvers/line_modes.cpp
  solvers/multigrid/algebraic_levels.cpp
  solvers/multigrid/coarse_level.cpp
  solvers/multigrid/direct_solver.cpp
  solvers/multigrid/level_fields.cpp
  solvers/multigrid/multigrid.cpp
  solvers/multigrid/precision.cpp
  solvers/multigrid/schwarz.cpp
  solvers/multigrid/smoothed_level.cpp
  flow/pressure_solver.cpp)
set(degrees 1 2 3 4 5 6 7 8 9 10 11 12 13)
tercet_add_kernels(tercet_bdf bdf_boundaries tercet::bdf kernels/bdf/boundaries.h)
tercet_add_kernels(tercet_bdf bdf_coarse tercet::bdf kernels/bdf/multigrid/coarse.h)
tercet_add_kernels(tercet_bdf bdf_conjugate_gradients tercet::bdf kernels/bdf/conjugate_gradients.h)
tercet_add_kernels(tercet_bdf bdf_diagonalisation tercet::bdf kernels/bdf/diagonalisation.h)
tercet_add_kernels(tercet_bdf bdf_elements tercet::bdf kernels/bdf/elements.h
                   MACRO BDF_DEGREE VALUES ${degrees})
tercet_add_kernels(tercet_bdf bdf_filters tercet::bdf kernels/bdf/filters.h)
tercet_add_kernels(tercet_bdf bdf_history tercet::bdf kernels/bdf/history.h)
tercet_add_kernels(tercet_bdf bdf_measurements tercet::bdf kernels/bdf/measurements.h)
tercet_add_kernels(tercet_bdf bdf_precision tercet::bdf kernels/bdf/multigrid/precision.h)
tercet_add_kernels(tercet_bdf bdf_smoother tercet::bdf kernels/bdf/multigrid/smoother.h
                   MACRO BDF_DEGREE VALUES ${degrees})
tercet_add_kernels(tercet_bdf bdf_transfers tercet::bdf kernels/bdf/multigrid/transfers.h)
tercet_add_kernels(tercet_bdf bdf_update_double tercet::bdf::in_double kernels/bdf/update_double.h)
tercet_add_kernels(tercet_bdf bdf_update_single tercet::bdf::in_single kernels/bdf/update_single.h)
tercet_add_kernels(tercet_bdf bdf_vectors tercet::bdf kernels/bdf/vectors.h)
target_link_libraries(tercet_bdf PUBLIC tercet_common PRIVATE Eigen3::Eigen)

if(TERCET_WITH_HYPRE)
  target_sources(tercet_bdf PRIVATE solvers/multigrid/coarsening_hypre.cpp)
  target_link_libraries(tercet_bdf PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX OpenMP::OpenMP_CXX)
  target_include_directories(tercet_bdf SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  # hypre's macros must not reach the other sources.
  set_source_files_properties(solvers/multigrid/coarsening_hypre.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(tercet_bdf PRIVATE solvers/multigrid/coarsening_absent.cpp)
endif()

tercet_unite_sources(tercet_bdf)

add_executable(tercet-bdf main.cpp)
target_link_libraries(tercet-bdf PRIVATE tercet_bdf)
install(TARGETS tercet-bdf DESTINATION bin)

add_library(tercet_bdf STATIC
  sem/algebra.cpp
  flow/arrays.cpp
  sem/basis.cpp
  benchmarks/bp5.cpp
  deck/cases.cpp
  solvers/conjugate_gradients.cpp
  deck/deck.cpp
  flow/diagnostics.cpp
  solvers/diagonalisation.cpp
  sem/element_shape.cpp
  sem/geometry.cpp
  solvers/line_modes.cpp
  sem/operators.cpp
  solvers/pressure_solver.cpp
  flow/simulation.cpp
  flow/solver.cpp
  sem/space.cpp
  flow/step_size.cpp
  benchmarks/update_benchmark.cpp
  benchmarks/update_trial.cpp
  flow/updates.cpp
  flow/wall_points.cpp
  flow/walls.cpp)
tercet_add_kernels(tercet_bdf bdf_conjugate_gradients tercet::bdf kernels/bdf/conjugate_gradients.h)
tercet_add_kernels(tercet_bdf bdf_diagonalisation tercet::bdf kernels/bdf/diagonalisation.h)
tercet_add_kernels(tercet_bdf bdf_elements tercet::bdf kernels/bdf/elements.h
                   MACRO BDF_DEGREE VALUES 1 2 3 4 5 6 7 8 9 10 11 12 13)
tercet_add_kernels(tercet_bdf bdf_update_double tercet::bdf::in_double kernels/bdf/update_double.h)
tercet_add_kernels(tercet_bdf bdf_update_single tercet::bdf::in_single kernels/bdf/update_single.h)
tercet_add_kernels(tercet_bdf bdf_vectors tercet::bdf kernels/bdf/vectors.h)
target_link_libraries(tercet_bdf PUBLIC tercet_common PRIVATE Eigen3::Eigen)

if(TERCET_WITH_HYPRE)
  target_sources(tercet_bdf PRIVATE solvers/coarsening_hypre.cpp)
  target_link_libraries(tercet_bdf PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX OpenMP::OpenMP_CXX)
  target_include_directories(tercet_bdf SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  # hypre's macros must not reach the other sources.
  set_source_files_properties(solvers/coarsening_hypre.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(tercet_bdf PRIVATE solvers/coarsening_absent.cpp)
endif()

tercet_unite_sources(tercet_bdf)

add_executable(tercet-bdf main.cpp)
target_link_libraries(tercet-bdf PRIVATE tercet_bdf)
install(TARGETS tercet-bdf DESTINATION bin)

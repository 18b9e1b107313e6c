add_library(tercet_bdf STATIC
  algebra.cpp
  arrays.cpp
  basis.cpp
  bp5.cpp
  cases.cpp
  conjugate_gradients.cpp
  deck.cpp
  diagnostics.cpp
  diagonalisation.cpp
  element_shape.cpp
  geometry.cpp
  line_modes.cpp
  operators.cpp
  pressure_solver.cpp
  simulation.cpp
  solver.cpp
  space.cpp
  step_size.cpp
  update_benchmark.cpp
  update_trial.cpp
  updates.cpp
  wall_points.cpp
  walls.cpp)
tercet_add_kernels(tercet_bdf bdf_conjugate_gradients tercet::bdf kernels/bdf/conjugate_gradients.h)
tercet_add_kernels(tercet_bdf bdf_diagonalisation tercet::bdf kernels/bdf/diagonalisation.h)
tercet_add_kernels(tercet_bdf bdf_elements tercet::bdf kernels/bdf/elements.h
                   MACRO BDF_DEGREE VALUES 1 2 3 4 5 6 7 8 9 10 11 12 13)
tercet_add_kernels(tercet_bdf bdf_update_double tercet::bdf::in_double kernels/bdf/update_double.h)
tercet_add_kernels(tercet_bdf bdf_update_single tercet::bdf::in_single kernels/bdf/update_single.h)
tercet_add_kernels(tercet_bdf bdf_vectors tercet::bdf kernels/bdf/vectors.h)
target_link_libraries(tercet_bdf PUBLIC tercet_common PRIVATE Eigen3::Eigen)

tercet_unite_sources(tercet_bdf)

add_executable(tercet-bdf main.cpp)
target_link_libraries(tercet-bdf PRIVATE tercet_bdf)
install(TARGETS tercet-bdf DESTINATION bin)

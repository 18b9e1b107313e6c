add_library(tercet_vms STATIC
  absorber.cpp
  arrays.cpp
  block_lists.cpp
  boundary.cpp
  cycles.cpp
  deck.cpp
  developed_flow.cpp
  diagnostics.cpp
  domain.cpp
  exact_errors.cpp
  face_deck.cpp
  flow_balance.cpp
  forcing.cpp
  inflow_profile.cpp
  mesh_source.cpp
  network.cpp
  outlets.cpp
  physics.cpp
  probe.cpp
  pulse.cpp
  results.cpp
  scales.cpp
  simulation.cpp
  solver.cpp
  sorted_rows.cpp
  spread_matrix.cpp
  step_cost.cpp
  stepper.cpp
  sum_plan.cpp
  walls.cpp
  waveform.cpp
  womersley_inlet.cpp)
foreach(module batch_elements batch_nodes elements nodes openings walls)
  tercet_add_kernels(tercet_vms vms_${module} tercet::vms kernels/vms/${module}.h)
endforeach()
target_link_libraries(tercet_vms PUBLIC tercet_common)

tercet_unite_sources(tercet_vms)

add_executable(tercet-vms main.cpp)
target_link_libraries(tercet-vms PRIVATE tercet_vms)

add_executable(tercet-vms-mesh mesh_main.cpp)
target_link_libraries(tercet-vms-mesh PRIVATE tercet_common CLI11::CLI11)
target_compile_options(tercet-vms-mesh PRIVATE -O0)  # only parses the command line

install(TARGETS tercet-vms tercet-vms-mesh DESTINATION bin)

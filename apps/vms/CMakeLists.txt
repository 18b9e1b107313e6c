add_library(tercet_vms STATIC
  deck/deck.cpp
  deck/face_deck.cpp
  deck/mesh_source.cpp
  deck/pulse.cpp
  deck/waveform.cpp
  output/diagnostics.cpp
  output/exact_errors.cpp
  output/fields.cpp
  output/probe.cpp
  output/results.cpp
  output/simulation.cpp
  output/sorted_rows.cpp
  passes/block_lists.cpp
  passes/layouts.cpp
  passes/stepper.cpp
  passes/sum_plan.cpp
  setup/boundary.cpp
  setup/developed_flow.cpp
  setup/domain.cpp
  setup/flow_balance.cpp
  setup/inflow_profile.cpp
  setup/network.cpp
  setup/physics.cpp
  setup/scales.cpp
  setup/spread_matrix.cpp
  solver/absorber.cpp
  solver/checkpoint.cpp
  solver/cycles.cpp
  solver/forcing.cpp
  solver/outlets.cpp
  solver/solver.cpp
  solver/step_cost.cpp
  solver/walls.cpp
  solver/womersley_inlet.cpp
  vms_case.cpp)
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

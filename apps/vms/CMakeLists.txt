add_library(tercet_vms STATIC)
tercet_use_precompiled_headers(tercet_vms)
tercet_add_batch(tercet_vms deck cold
  deck/deck.cpp deck/duration.cpp deck/face_deck.cpp deck/flow_file.cpp deck/mesh_source.cpp
  output/results.cpp output/simulation.cpp output/steadiness.cpp vms_case.cpp)
tercet_add_batch(tercet_vms setup hot
  deck/waveform.cpp setup/boundary.cpp setup/developed_flow.cpp setup/domain.cpp
  setup/float_limits.cpp setup/flow_balance.cpp setup/inflow_profile.cpp setup/network.cpp setup/pulse.cpp
  setup/scales.cpp setup/spread_matrix.cpp)
tercet_add_batch(tercet_vms output hot
  output/diagnostics.cpp output/exact_errors.cpp output/fields.cpp output/probe.cpp
  output/sorted_rows.cpp output/wall_values.cpp)
tercet_add_batch(tercet_vms passes hot
  passes/fan_lists.cpp passes/masses.cpp passes/stepper.cpp)
tercet_add_batch(tercet_vms solver hot
  solver/checkpoint.cpp solver/cycles.cpp solver/forcing.cpp solver/open_inlets.cpp
  solver/outlets.cpp solver/solver.cpp solver/step_cost.cpp solver/walls.cpp solver/womersley_inlet.cpp)
tercet_add_kernels(tercet_vms vms_openings tercet::vms kernels/vms/openings.h)
foreach(module nodes plain)
  tercet_add_kernels(tercet_vms vms_${module} tercet::vms kernels/vms/${module}.h PRECISIONS double float)
endforeach()
foreach(module elements_members elements_packs)
  tercet_add_kernels(tercet_vms vms_${module} tercet::vms::packs kernels/vms/${module}.h
                     SUITS one_lane PRECISIONS double float)
endforeach()
target_link_libraries(tercet_vms PUBLIC tercet_common)

add_executable(tercet-vms)
tercet_use_precompiled_headers(tercet-vms)
tercet_add_batch(tercet-vms main cold main.cpp)
target_link_libraries(tercet-vms PRIVATE tercet_vms)

add_executable(tercet-vms-mesh)
tercet_add_batch(tercet-vms-mesh mesh_main parsing mesh_main.cpp)
target_link_libraries(tercet-vms-mesh PRIVATE tercet_common CLI11::CLI11)

install(TARGETS tercet-vms tercet-vms-mesh DESTINATION bin)

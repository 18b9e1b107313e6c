add_library(tercet_vms STATIC
  boundary.cpp
  deck.cpp
  diagnostics.cpp
  domain.cpp
  exact_errors.cpp
  inflow_profile.cpp
  mesh_source.cpp
  probe.cpp
  scales.cpp
  simulation.cpp
  solver.cpp
  stepper.cpp
  waveform.cpp)
tercet_add_kernels(tercet_vms vms_elements tercet::vms kernels/vms/elements.h)
tercet_add_kernels(tercet_vms vms_nodes tercet::vms kernels/vms/nodes.h)
target_link_libraries(tercet_vms PUBLIC tercet_common)

add_executable(tercet-vms main.cpp)
target_link_libraries(tercet-vms PRIVATE tercet_vms)
install(TARGETS tercet-vms DESTINATION bin)

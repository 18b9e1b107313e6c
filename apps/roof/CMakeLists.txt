add_executable(tercet-roof main.cpp)
tercet_add_kernels(tercet-roof roof_probes tercet::roof kernels/roof/probes.h)
target_link_libraries(tercet-roof PRIVATE tercet_common)
install(TARGETS tercet-roof DESTINATION bin)

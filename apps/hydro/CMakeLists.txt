add_library(tercet_hydro STATIC
  arrays.cpp
  block.cpp
  clover_out.cpp
  deck.cpp
  deck_words.cpp
  dump.cpp
  fortran_format.cpp
  fused_schedule.cpp
  keywords.cpp
  march.cpp
  problem_3.cpp
  ring_march.cpp
  simulation.cpp
  snapshot.cpp
  solver.cpp
  staged_schedule.cpp
  visit_output.cpp
  warp_march.cpp)
foreach(module fields fused fused_warps staged)
  tercet_add_kernels(tercet_hydro hydro_${module} tercet::hydro kernels/hydro/${module}.h)
endforeach()
target_link_libraries(tercet_hydro PUBLIC tercet_common)

tercet_unite_sources(tercet_hydro)

add_executable(tercet-hydro main.cpp)
target_link_libraries(tercet-hydro PRIVATE tercet_hydro)

# The name that scripts written for CloverLeaf call.
set(alias ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/clover_leaf)
add_custom_command(TARGET tercet-hydro POST_BUILD BYPRODUCTS ${alias}
                   COMMAND ${CMAKE_COMMAND} -E create_symlink tercet-hydro ${alias})
install(TARGETS tercet-hydro DESTINATION bin)
install(FILES ${alias} DESTINATION bin)

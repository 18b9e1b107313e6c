add_library(tercet_hydro STATIC
  deck/deck.cpp
  deck/deck_words.cpp
  deck/keywords.cpp
  hydro_case.cpp
  output/clover_out.cpp
  output/dump.cpp
  output/fields.cpp
  output/fortran_format.cpp
  output/problem_3.cpp
  output/simulation.cpp
  output/visit_output.cpp
  solver/block.cpp
  solver/checkpoint.cpp
  solver/fused_schedule.cpp
  solver/march.cpp
  solver/ring_march.cpp
  solver/snapshot.cpp
  solver/solver.cpp
  solver/staged_schedule.cpp
  solver/warp_march.cpp)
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

add_library(tercet_hydro STATIC)
tercet_use_precompiled_headers(tercet_hydro)
tercet_add_batch(tercet_hydro deck cold
  deck/deck.cpp deck/deck_words.cpp deck/keywords.cpp solver/findings.cpp hydro_case.cpp output/clover_out.cpp
  output/fortran_format.cpp output/problem_3.cpp output/simulation.cpp)
tercet_add_batch(tercet_hydro solver hot
  output/dump.cpp output/fields.cpp output/visit_output.cpp solver/block.cpp solver/checkpoint.cpp
  solver/flow.cpp solver/frame.cpp solver/march.cpp solver/picture.cpp solver/snapshot.cpp solver/solver.cpp)
tercet_add_batch(tercet_hydro staged hot
  solver/staged_schedule.cpp)
tercet_add_batch(tercet_hydro fused hot
  solver/ring_march.cpp)
tercet_add_batch(tercet_hydro warps hot
  solver/warp_march.cpp)
set(both PRECISIONS double float)
foreach(module fields staged)
  tercet_add_kernels(tercet_hydro hydro_${module} tercet::hydro kernels/hydro/${module}.h ${both})
endforeach()
tercet_add_kernels(tercet_hydro hydro_fused tercet::hydro kernels/hydro/fused.h ${both} SUITS without_shuffles)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # which on x86 does not otherwise interleave long chains
  set(stem ${PROJECT_BINARY_DIR}/generated/modules/hydro_fused)
  set_property(SOURCE ${stem}_cpu.cpp ${stem}_single_cpu.cpp APPEND PROPERTY
               COMPILE_OPTIONS -fschedule-insns -fsched-pressure)
endif()
tercet_add_kernels(tercet_hydro hydro_fused_warps tercet::hydro kernels/hydro/fused_warps.h ${both} SUITS with_shuffles)
target_link_libraries(tercet_hydro PUBLIC tercet_common)

add_executable(tercet-hydro)
tercet_use_precompiled_headers(tercet-hydro)
tercet_add_batch(tercet-hydro main cold main.cpp)
target_link_libraries(tercet-hydro PRIVATE tercet_hydro)

# The name that scripts written for CloverLeaf call.
set(alias ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/clover_leaf)
add_custom_command(TARGET tercet-hydro POST_BUILD BYPRODUCTS ${alias}
                   COMMAND ${CMAKE_COMMAND} -E create_symlink tercet-hydro ${alias})
install(TARGETS tercet-hydro DESTINATION bin)
install(FILES ${alias} DESTINATION bin)

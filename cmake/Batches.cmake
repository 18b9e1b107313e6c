# How the host's code is compiled. Kernels have files of their own, at the build type's flags.

# tercet_add_batch(TARGET NAME USE SOURCE...) compiles the sources as one file, so that their headers
# are read once. A batch should take seconds, so that an edit is cheap and no core waits for the last.
# Kernel files may give one name different meanings, and their hosts then need different batches.
#
#   USE      For code that                                             In place of -O3
#   hot      runs in every step, or loops over a mesh                  (unchanged)
#   cold     runs once, or only to print or to refuse                  -Og
#   parsing  runs once, on a library of templates, such as JSON's      -O0
function(tercet_add_batch target name use)
  set(text "")
  foreach(source IN LISTS ARGN)
    string(APPEND text "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
  endforeach()
  set(batch ${CMAKE_CURRENT_BINARY_DIR}/batch_${name}.cpp)
  file(CONFIGURE OUTPUT ${batch} CONTENT "${text}")
  target_sources(${target} PRIVATE ${batch})
  if(use STREQUAL parsing AND tercet_is_optimised)
    set_source_files_properties(${batch} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
  elseif(use STREQUAL cold AND tercet_is_optimised)
    set_source_files_properties(${batch} PROPERTIES COMPILE_OPTIONS -Og)
  elseif(NOT use MATCHES "^(hot|cold|parsing)$")
    message(FATAL_ERROR "the batch ${name} must be hot, cold or parsing, not ${use}")
  elseif(TERCET_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # These save a third of the time to compile. AddressSanitizer still stops at a null or stray pointer.
    set(options -fno-sanitize=null,pointer-overflow)
    if(NOT use STREQUAL hot)
      list(APPEND options --param=asan-instrumentation-with-call-threshold=0 -fno-sanitize=alignment,vptr)
    endif()
    set_source_files_properties(${batch} PROPERTIES COMPILE_OPTIONS "${options}")
  endif()
endfunction()

if(CMAKE_BUILD_TYPE MATCHES ^Rel)
  set(tercet_is_optimised ON)
endif()

# The headers that nearly every file reads, compiled once for all the targets that ask.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
add_library(tercet_headers OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cpp)
target_link_libraries(tercet_headers PRIVATE tercet_options fmt::fmt OpenMP::OpenMP_CXX)
target_precompile_headers(tercet_headers PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/precompiled.h>")

# GCC 12 warns inside its own AVX-512 intrinsics, and a precompiled header forgets the pragmas with
# which simd_intrinsics.h silences that.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  separate_arguments(given_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${given_flags} ${host_flags} -dM -E
                          ${PROJECT_BINARY_DIR}/generated/empty.cpp OUTPUT_VARIABLE gcc_12_macros)
endif()

function(tercet_use_precompiled_headers target)
  if(gcc_12_macros MATCHES __AVX512F__)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
  endif()
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)  # the flags must be the same
  target_precompile_headers(${target} REUSE_FROM tercet_headers)
endfunction()

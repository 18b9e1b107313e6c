cmake_minimum_required(VERSION 3.22)
project(Tercet VERSION 0.2.0 LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(PREPEND CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

option(TERCET_FUZZ "Build the libFuzzer programs (see the fuzz preset)" OFF)

include(cmake/Library.cmake)
include(cmake/CompilerOptions.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Backends.cmake)
include(cmake/Batches.cmake)
include(cmake/Kernels.cmake)

add_subdirectory(common)
if(NOT PROJECT_IS_TOP_LEVEL)  # another project wants only the library
  return()
endif()
tercet_install_library()

add_subdirectory(apps/bdf)
add_subdirectory(apps/hydro)
add_subdirectory(apps/roof)
add_subdirectory(apps/vms)
add_subdirectory(examples/heat)
# Make builds several named targets one after another, but the parts of one together.
add_custom_target(programs DEPENDS tercet-bdf tercet-hydro tercet-roof tercet-vms tercet-vms-mesh)

# A program finds the shipped decks and references in ../share/tercet, here as in an install.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tercet)
foreach(folder inputs reference_outputs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/tercet/${folder}
       SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/tercet)
endforeach()

include(cmake/Packaging.cmake)

if(TERCET_WITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TERCET_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

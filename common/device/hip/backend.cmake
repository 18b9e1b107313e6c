# CMake's own HIP language takes neither hipcc nor Debian's layout, so this calls the compiler itself.
if(TERCET_HIP)
  set(rocm $ENV{ROCM_PATH} $ENV{HIP_PATH})
  find_program(TERCET_HIP_COMPILER hipcc HINTS ${rocm} PATHS /opt/rocm PATH_SUFFIXES bin
               DOC "hipcc, or a clang++ that has AMD's device libraries")
  if(TERCET_HIP_COMPILER)
    file(REAL_PATH ${TERCET_HIP_COMPILER} compiler)
    cmake_path(SET beside_compiler NORMALIZE ${compiler}/../..)
    find_path(TERCET_HIP_INCLUDE_DIR hip/hip_version.h HINTS ${beside_compiler} ${rocm} PATH_SUFFIXES include)
    find_library(TERCET_HIP_LIBRARY amdhip64 HINTS ${beside_compiler} ${rocm} PATH_SUFFIXES lib lib64)
  endif()
endif()

set(hip_architectures ${CMAKE_HIP_ARCHITECTURES})
if(TERCET_HIP_INCLUDE_DIR AND NOT hip_architectures AND NOT TERCET_BUILD_FOR STREQUAL any)
  find_program(TERCET_HIP_ENUMERATOR rocm_agent_enumerator HINTS ${beside_compiler} ${rocm} PATH_SUFFIXES bin)
  execute_process(COMMAND ${TERCET_HIP_ENUMERATOR} OUTPUT_VARIABLE agents ERROR_QUIET)
  string(REGEX MATCHALL "gfx[1-9][0-9a-f]+" hip_architectures "${agents}")  # gfx000 is the CPU
  list(REMOVE_DUPLICATES hip_architectures)
endif()
if(TERCET_HIP_INCLUDE_DIR AND NOT hip_architectures AND
   (TERCET_BUILD_FOR STREQUAL any OR NOT TERCET_HIP STREQUAL AUTO OR EXISTS /dev/kfd))
  # MI200, and MI300 if the compiler knows it.
  set(hip_architectures gfx90a)
  file(STRINGS ${TERCET_HIP_INCLUDE_DIR}/hip/hip_version.h is_old REGEX "HIP_VERSION_MAJOR +5")
  if(NOT is_old)
    list(APPEND hip_architectures gfx942)
  endif()
endif()

tercet_settle_part(HIP TERCET_HIP_COMPILER "hipcc was not found"
                       TERCET_HIP_INCLUDE_DIR "HIP's headers were not found"
                       TERCET_HIP_LIBRARY "libamdhip64 was not found"
                       hip_architectures "this machine has no AMD GPU. ${for_compute_nodes}")
if(NOT TERCET_WITH_HIP)
  return()
endif()

set(CMAKE_HIP_FLAGS "$ENV{HIPFLAGS}" CACHE STRING "Further flags for the HIP compiler")
tercet_refuse_fast_math(CMAKE_HIP_FLAGS)

separate_arguments(tercet_hip_command UNIX_COMMAND "${CMAKE_HIP_FLAGS}")
list(TRANSFORM hip_architectures PREPEND --offload-arch= OUTPUT_VARIABLE offloads)
list(PREPEND tercet_hip_command ${TERCET_HIP_COMPILER} -x hip -std=c++17 -O3 -fPIC ${offloads}
     $<$<BOOL:${TERCET_CHECK_BOUNDS}>:-DTERCET_CHECK_BOUNDS>)
tercet_export_settings(tercet_hip_command)
if(TERCET_WERROR)  # after the export, since only Tercet's own code is held to it
  list(APPEND tercet_hip_command -Werror)
endif()

tercet_add_driver(hip)
list(JOIN hip_architectures , architectures)
message(STATUS "Tercet's HIP architectures: ${architectures}")
target_compile_definitions(tercet_hip PRIVATE __HIP_PLATFORM_AMD__ TERCET_HIP_ARCHITECTURES="${architectures}")
# A compiler with a C library of its own, such as conda's, must neither take the system's headers for
# that nor look for what the runtime needs.
if(TERCET_HIP_INCLUDE_DIR STREQUAL /usr/include)
  target_compile_options(tercet_hip PRIVATE -idirafter/usr/include)
else()
  target_include_directories(tercet_hip SYSTEM PRIVATE ${TERCET_HIP_INCLUDE_DIR})
endif()
target_link_libraries(tercet_hip PRIVATE ${TERCET_HIP_LIBRARY} -Wl,--allow-shlib-undefined)

cmake_path(GET TERCET_HIP_LIBRARY PARENT_PATH hip_folder)
if(NOT hip_folder MATCHES "^(/usr)?/lib")
  list(APPEND CMAKE_INSTALL_RPATH ${hip_folder})
endif()

list(APPEND tercet_compiled_backends hip)

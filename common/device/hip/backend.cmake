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
tercet_settle_part(HIP TERCET_HIP_COMPILER "hipcc was not found"
                       TERCET_HIP_INCLUDE_DIR "HIP's headers were not found"
                       TERCET_HIP_LIBRARY "libamdhip64 was not found")
if(NOT TERCET_WITH_HIP)
  return()
endif()

# MI200, and MI300 if the compiler knows it.
set(architectures gfx90a)
file(STRINGS ${TERCET_HIP_INCLUDE_DIR}/hip/hip_version.h is_old REGEX "HIP_VERSION_MAJOR +5")
if(NOT is_old)
  list(APPEND architectures gfx942)
endif()
set(CMAKE_HIP_ARCHITECTURES ${architectures} CACHE STRING "AMD GPU architectures")
set(CMAKE_HIP_FLAGS "$ENV{HIPFLAGS}" CACHE STRING "Further flags for the HIP compiler")
tercet_refuse_fast_math(CMAKE_HIP_FLAGS)

separate_arguments(hip_flags UNIX_COMMAND "${CMAKE_HIP_FLAGS}")
list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE offloads)
list(PREPEND hip_flags -x hip -std=c++20 -O3 -fPIC ${offloads} -I${PROJECT_SOURCE_DIR}
     -Wno-deprecated-enum-enum-conversion -Wno-deprecated-anon-enum-enum-conversion
     $<$<BOOL:${TERCET_WERROR}>:-Werror> $<$<BOOL:${TERCET_CHECK_BOUNDS}>:-DTERCET_CHECK_BOUNDS>)

tercet_add_driver(hip)
list(JOIN CMAKE_HIP_ARCHITECTURES , architectures)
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
function(tercet_compile_hip target source)
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${source}.o
    COMMAND ${TERCET_HIP_COMPILER} ${hip_flags} -ffp-contract=off -c ${name}.cu -o ${name}.cu.o
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/generated/modules
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/common/device/hip/intrinsics.h ${tercet_language_files}
    COMMENT "Building HIP object ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${source}.o)
endfunction()

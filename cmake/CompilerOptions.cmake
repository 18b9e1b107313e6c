# The target tercet_options, which carries the flags that all code is built with.

set(TERCET_ARCH native CACHE STRING "The -march value; empty for the compiler's default")
option(TERCET_WERROR "Treat warnings, and CUDA register spills, as errors" OFF)
option(TERCET_CHECK_BOUNDS "Check every index of every array view" OFF)
option(TERCET_SANITIZE "Build host code with AddressSanitizer and UBSan" OFF)

add_library(tercet_options INTERFACE)
target_include_directories(tercet_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(tercet_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)

# No implicit contraction: every backend must round as the source says.
set(host_flags -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wconversion
               -Wno-missing-field-initializers -Wno-psabi
               -Wno-deprecated-enum-enum-conversion)  # enums are the constants of OpenCL C
set(cuda_flags --fmad=false)
if(TERCET_CUDA_BLACKWELL)
  # Made from Hopper's PTX, which is what the tests execute. A few kernels spill there, and ptxas
  # cannot watch for spills on the other architectures alone.
  list(APPEND cuda_flags -gencode=arch=compute_90,code=sm_100 -gencode=arch=compute_90,code=sm_120)
else()
  list(APPEND cuda_flags -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND host_flags -Wno-restrict)  # a false alarm inside std::string
elseif(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND host_flags -Wno-deprecated-anon-enum-enum-conversion)
endif()
if(TERCET_WITH_EXECUTOR AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND cuda_flags --compress-mode=speed)  # LZ4, as before 12.8, which the executor reads
endif()
if(TERCET_ARCH)
  list(APPEND host_flags -march=${TERCET_ARCH})
endif()
if(TERCET_WERROR)
  list(APPEND host_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings -Xptxas=--warning-as-error)
endif()
if(TERCET_CHECK_BOUNDS)
  target_compile_definitions(tercet_options INTERFACE TERCET_CHECK_BOUNDS _GLIBCXX_ASSERTIONS)
endif()
if(TERCET_SANITIZE)
  list(APPEND host_flags -fsanitize=address,undefined -fno-sanitize-recover=all
                         -fno-omit-frame-pointer)
  target_link_options(tercet_options INTERFACE -fsanitize=address,undefined)
endif()
target_compile_options(tercet_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                                                "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

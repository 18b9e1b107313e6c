# The target tercet_options, which carries the flags that all code is built with, in other projects too.

if(NOT CMAKE_CROSSCOMPILING)
  set(default_arch native)
endif()
set(TERCET_ARCH "${default_arch}" CACHE STRING "The -march or -mcpu value; empty for the compiler's default")
set(TERCET_SVE_BITS AUTO CACHE STRING "The length of the target's SVE vectors, 0 for NEON, or AUTO")
option(TERCET_WERROR "Treat warnings, and CUDA register spills, as errors" OFF)
option(TERCET_CHECK_BOUNDS "Check every index of every array view" OFF)
option(TERCET_SANITIZE "Build host code with AddressSanitizer and UBSan" OFF)

# Of GCC, Clang, Intel, NVIDIA, Cray and Fujitsu: what reorders, approximates or assumes no NaN.
function(tercet_refuse_fast_math variable)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(JOIN | fast Ofast fast ffast-math funsafe-math-optimizations fassociative-math
         freciprocal-math ffinite-math-only fno-signed-zeros fno-honor-nans fno-honor-infinities
         fapprox-func "f?fp-model[= ](fast[=12]*|aggressive)" no-prec-div no-prec-sqrt mdaz-ftz
         "-?ftz(=true)?" "-?prec-(div|sqrt)=false" fgpu-flush-denormals-to-zero
         fno-hip-fp32-correctly-rounded-divide-sqrt -?use_fast_math Mfprelaxed "ffp=[1-4]" Kfast Kfp_relaxed)
  if(" ${${variable}} ${${variable}_${type}} " MATCHES "[ =,](-(${fast}))[ ,]")
    message(FATAL_ERROR "${variable} has ${CMAKE_MATCH_1}, which would change Tercet's bits and "
                        "hide NaNs from its checks. Leave it out.")
  endif()
endfunction()
tercet_refuse_fast_math(CMAKE_CXX_FLAGS)
tercet_refuse_fast_math(CMAKE_EXE_LINKER_FLAGS)

add_library(tercet_options INTERFACE)
set_target_properties(tercet_options PROPERTIES EXPORT_NAME options)
target_compile_features(tercet_options INTERFACE cxx_std_20)
target_include_directories(tercet_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/tercet>)
target_include_directories(tercet_options SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)

# Only Tercet's own code is held to these.
set(warnings -Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${TERCET_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# No implicit contraction: every backend must round as the source says.
set(host_flags -ffp-contract=off -fno-math-errno -Wno-missing-field-initializers -Wno-psabi
               -Wno-deprecated-enum-enum-conversion)  # enums are the constants of OpenCL C
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND host_flags -Wno-restrict -Wno-maybe-uninitialized)  # false alarms in std::string and std::variant
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
  list(APPEND host_flags -Wno-deprecated-anon-enum-enum-conversion -Wno-pass-failed)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)  # whose default is fast-math
  list(PREPEND host_flags -fp-model=precise -Wno-overriding-option)
  target_link_options(tercet_options INTERFACE -fp-model=precise)
endif()

# POWER has only -mcpu. On Arm, -march takes a version such as armv9-a, and -mcpu a core.
if(TERCET_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(ppc|powerpc|aarch64)" AND NOT TERCET_ARCH MATCHES ^armv)
  list(APPEND host_flags -mcpu=${TERCET_ARCH})
elseif(TERCET_ARCH)
  list(APPEND host_flags -march=${TERCET_ARCH})
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(sve_bits ${TERCET_SVE_BITS})
  if(sve_bits STREQUAL AUTO)
    set(sve_bits 0)
    if(TERCET_ARCH STREQUAL native AND EXISTS /proc/sys/abi/sve_default_vector_length)
      file(STRINGS /proc/sys/abi/sve_default_vector_length sve_bytes)
      math(EXPR sve_bits "8 * ${sve_bytes}")
    elseif(TERCET_ARCH MATCHES ^a64fx)
      set(sve_bits 512)
    elseif(TERCET_ARCH MATCHES ^neoverse-v1)
      set(sve_bits 256)
    endif()
  endif()
  if(sve_bits GREATER 128)
    list(APPEND host_flags -msve-vector-bits=${sve_bits})
    message(STATUS "Tercet with SVE: ${sve_bits} bits")
  else()
    message(STATUS "Tercet with SVE: OFF (the target is not known to have vectors longer than NEON's)")
  endif()
endif()

if(TERCET_CHECK_BOUNDS)
  target_compile_definitions(tercet_options INTERFACE TERCET_CHECK_BOUNDS _GLIBCXX_ASSERTIONS)
endif()
if(TERCET_SANITIZE)
  list(APPEND host_flags -fsanitize=address,undefined -fno-sanitize-recover=all
                         -fno-omit-frame-pointer)
  target_link_options(tercet_options INTERFACE -fsanitize=address,undefined)
endif()
target_compile_options(tercet_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

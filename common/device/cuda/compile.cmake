macro(tercet_enable_cuda)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND EXISTS "${tercet_nvcc}")
      set(CMAKE_CUDA_COMPILER ${tercet_nvcc})
    endif()
    enable_language(CUDA)
  endif()
  # nvcc's host compiler may be older than ours, as in a conda environment: link none of its libraries.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/|^(/usr)?/lib(64|/[^/]+-linux-gnu)?$")
endmacro()

# Any further arguments are flags.
function(tercet_compile_cuda target source)
  target_sources(${target} PRIVATE ${source})
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${ARGN})
  # Kernels need no more than C++17, and its headers are quicker to read.
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES "${tercet_cuda_architectures}")
endfunction()

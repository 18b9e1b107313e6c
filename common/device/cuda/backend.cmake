option(TERCET_CUDA_EXECUTOR "With the tests and CUDA, test the kernels on a simulated GPU" ON)
if(TERCET_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
tercet_settle_part(CUDA CUDAToolkit_FOUND "CUDA Toolkit 12 or later was not found"
                        cuda_architectures "${why_no_architecture}")
if(NOT TERCET_WITH_CUDA)
  return()
endif()

set(CMAKE_CUDA_ARCHITECTURES ${cuda_architectures})
set(tercet_cuda_architectures ${cuda_architectures})
set(tercet_nvcc ${CUDAToolkit_NVCC_EXECUTABLE})
option(TERCET_CUDA_SMALL "Compress GPU code to a third, which needs driver 550 or later" OFF)
include(${CMAKE_CURRENT_LIST_DIR}/compile.cmake)
tercet_enable_cuda()
set(CMAKE_CUDA_STANDARD 17)  # CMake 3.25 cannot ask nvcc for the host code's C++20
set(tercet_nvcc ${CMAKE_CUDA_COMPILER})
tercet_export_settings(tercet_cuda_architectures tercet_nvcc)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_folder)
tercet_add_to_package("tercet_suggest(CUDAToolkit_ROOT [[${cuda_folder}]])")
tercet_export_dependency(CUDAToolkit)

set(cuda_flags --fmad=false)
if(blackwell)
  # Made from Hopper's PTX, which is what the tests execute. A few kernels spill there, and ptxas
  # cannot watch for spills on the other architectures alone.
  list(APPEND cuda_flags -gencode=arch=compute_90,code=sm_100 -gencode=arch=compute_90,code=sm_120)
  list(APPEND cuda_architectures 100-real 120-real)
else()
  list(APPEND cuda_flags -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
endif()
if(TERCET_CUDA_EXECUTOR AND TERCET_WITH_TESTS)
  set(TERCET_WITH_EXECUTOR ON)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND cuda_flags --compress-mode=speed)  # LZ4, as before 12.8, which the executor reads
  endif()
elseif(TERCET_CUDA_SMALL AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND cuda_flags --compress-mode=size)
endif()
if(TERCET_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xptxas=--warning-as-error>")
endif()
tercet_refuse_fast_math(CMAKE_CUDA_FLAGS)
target_compile_options(tercet_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

list(JOIN cuda_architectures " " architectures)
message(STATUS "Tercet's CUDA architectures: ${architectures}")
tercet_add_driver(cuda)
target_compile_definitions(tercet_cuda PRIVATE TERCET_CUDA_ARCHITECTURES="${architectures}")
target_include_directories(tercet_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# A program that is linked against tests/cuda_executor has that for its runtime.
target_link_libraries(tercet_cuda PRIVATE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:TERCET_SIMULATED>>>:CUDA::cudart_static>)

list(APPEND tercet_compiled_backends cuda)

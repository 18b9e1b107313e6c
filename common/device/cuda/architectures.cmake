# Sets cuda_architectures, and whether to add Blackwell's machine code. The list is empty if the build
# is for this machine, and that has no GPU which the toolkit supports; why_no_architecture then says so.

if(CUDAToolkit_VERSION_MAJOR LESS 13)
  set(oldest 60)
else()
  set(oldest 75)
endif()
set(why_no_architecture "this machine has no NVIDIA GPU. ${for_compute_nodes}")

set(capabilities "")
if(NOT TERCET_BUILD_FOR STREQUAL any)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE answer RESULT_VARIABLE status ERROR_QUIET)
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+[.][0-9]" capabilities "${answer}")
    list(TRANSFORM capabilities REPLACE [.] "")
  endif()
endif()

set(cuda_architectures "")
set(blackwell OFF)
if(DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES $ENV{CUDAARCHS} CACHE STRING "CUDA architectures")
endif()
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(cuda_architectures ${CMAKE_CUDA_ARCHITECTURES})
elseif(capabilities)
  foreach(capability IN LISTS capabilities)
    if(capability LESS oldest)
      set(why_no_architecture "CUDA ${CUDAToolkit_VERSION_MAJOR} cannot compile for this machine's sm_${capability}")
    elseif(capability GREATER 90)
      list(APPEND cuda_architectures 90)
      set(blackwell ON)
    else()
      list(APPEND cuda_architectures ${capability})
    endif()
  endforeach()
elseif(TERCET_BUILD_FOR STREQUAL any OR EXISTS /dev/nvidia0  # a GPU that nvidia-smi did not name
       OR (TERCET_BUILD_FOR STREQUAL here AND NOT TERCET_CUDA STREQUAL AUTO))
  # Machine code for Ampere, Hopper and Blackwell. For other GPUs there is PTX, which only a driver
  # as new as the toolkit can compile.
  set(cuda_architectures ${oldest}-virtual 80-real 90)
  set(blackwell ON)
endif()
if(TERCET_BUILD_FOR MATCHES tests AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  list(APPEND cuda_architectures 90)  # whose PTX the simulated GPU executes
endif()
list(REMOVE_DUPLICATES cuda_architectures)

set(TERCET_CUDA_BLACKWELL AUTO CACHE STRING "Add machine code for sm_100 and sm_120: ON, OFF or AUTO")
if(NOT TERCET_CUDA_BLACKWELL STREQUAL AUTO)
  set(blackwell ${TERCET_CUDA_BLACKWELL})
elseif(CUDAToolkit_VERSION VERSION_LESS 12.8)
  set(blackwell OFF)
endif()

# The degrees for which the element kernels are compiled, and the levels that multigrid needs for them.

set(TERCET_BDF_DEGREES AUTO CACHE STRING
    "BDF's degrees, such as 5;7, or all. AUTO is all, but the tests' build takes few for GPUs")
set(all_degrees 1 2 3 4 5 6 7 8 9 10 11 12 13)

if(TERCET_BDF_DEGREES MATCHES "^(AUTO|all)$")
  set(host_degrees ${all_degrees})
else()
  string(REGEX MATCHALL "[^;, ]+" host_degrees "${TERCET_BDF_DEGREES}")
  list(REMOVE_DUPLICATES host_degrees)
endif()
set(unknown ${host_degrees})
list(REMOVE_ITEM unknown ${all_degrees})
if(NOT host_degrees OR NOT "${unknown}" STREQUAL "")
  message(FATAL_ERROR "TERCET_BDF_DEGREES is '${TERCET_BDF_DEGREES}': give all, or degrees from 1 to 13, such as \"5;7\"")
endif()

set(gpu_degrees ${host_degrees})
if(TERCET_BDF_DEGREES STREQUAL AUTO AND TERCET_BUILD_FOR STREQUAL tests)
  # Those of the tests' decks, and the highest, which needs the most scratch.
  set(gpu_degrees 2 3 7 13)
endif()
if(NOT gpu_degrees STREQUAL all_degrees)
  message(STATUS "Tercet's BDF degrees: ${host_degrees} (for CUDA and HIP: ${gpu_degrees})")
endif()

file(STRINGS solvers/multigrid/multigrid.cpp middle_degrees REGEX "middle[{]")
string(REGEX REPLACE ".*[{]" "" middle_degrees "${middle_degrees}")
string(REGEX MATCHALL "[0-9]+" middle_degrees "${middle_degrees}")
foreach(side host gpu)
  list(GET middle_degrees ${${side}_degrees} ${side}_levels)
  list(APPEND ${side}_levels ${${side}_degrees})
  list(REMOVE_ITEM ${side}_levels 0)
  list(REMOVE_DUPLICATES ${side}_levels)
endforeach()

set(by_degree MACRO BDF_DEGREE VALUES ${all_degrees} IF_LEFT_OUT "mesh.degree {value} was left out of \
this build's {backend} kernels: configure with -DTERCET_BDF_DEGREES=all, or with a list that has {value}, \
or run the slower plain kernels with --set kernels=plain")

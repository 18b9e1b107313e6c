# Without this component, a Kokkos that was built for CUDA would replace the compiler of every file.
set(kokkos_package Kokkos QUIET OPTIONAL_COMPONENTS separable_compilation)
if(TERCET_KOKKOS)
  find_package(${kokkos_package})
endif()
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
  set(kokkos_is_for_hosts ON)
endif()
tercet_settle_part(KOKKOS Kokkos_FOUND "Kokkos was not found"
                          kokkos_is_for_hosts "the Kokkos found was built for GPUs, and needs their compiler")
if(NOT TERCET_WITH_KOKKOS)
  return()
endif()

tercet_add_driver(kokkos)
if(TARGET trilinos_kokkoscore)  # Debian's, whose Kokkos::kokkos names a folder that does not exist
  get_target_property(kokkos_library trilinos_kokkoscore LOCATION)
  target_link_libraries(tercet_kokkos PRIVATE ${kokkos_library})
  target_include_directories(tercet_kokkos SYSTEM PRIVATE ${Kokkos_INCLUDE_DIRS})
else()
  target_link_libraries(tercet_kokkos PRIVATE Kokkos::kokkos)
  tercet_export_dependency(${kokkos_package})
endif()

# Finds the libraries, and sets TERCET_WITH_PART for each optional part.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(MUPARSER_INCLUDE_DIR muParser.h REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)

function(tercet_offer_part part)
  set(TERCET_${part} AUTO CACHE STRING "ON (required), OFF, or AUTO (on if found)")
  set_property(CACHE TERCET_${part} PROPERTY STRINGS AUTO ON OFF)
endfunction()

# tercet_settle_part(PART CONDITION REASON...). The part is on if each CONDITION, a variable's name,
# holds. Otherwise the first REASON that applies is printed, or is an error if the part is required.
function(tercet_settle_part part)
  set(why_off "")
  set(pairs ${ARGN})
  if(NOT TERCET_${part})
    set(why_off "TERCET_${part} is OFF")
  endif()
  while(pairs AND why_off STREQUAL "")
    list(POP_FRONT pairs condition reason)
    if(NOT ${condition})
      set(why_off "${reason}")
    endif()
  endwhile()
  if(why_off STREQUAL "")
    set(TERCET_WITH_${part} ON PARENT_SCOPE)
    message(STATUS "Tercet with ${part}: ON")
  elseif(TERCET_${part} AND NOT TERCET_${part} STREQUAL "AUTO")
    message(FATAL_ERROR "TERCET_${part} is ON, but ${why_off}")
  else()
    set(TERCET_WITH_${part} OFF PARENT_SCOPE)
    message(STATUS "Tercet with ${part}: OFF (${why_off})")
  endif()
endfunction()

tercet_offer_part(MPI)
if(TERCET_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
tercet_settle_part(MPI MPI_CXX_FOUND "no MPI library was found")

tercet_offer_part(METIS)
if(TERCET_METIS AND TERCET_WITH_MPI)
  find_path(METIS_INCLUDE_DIR metis.h)
  find_library(METIS_LIBRARY metis)
endif()
tercet_settle_part(METIS TERCET_WITH_MPI "only a build with MPI uses it"
                         METIS_INCLUDE_DIR "metis.h was not found"
                         METIS_LIBRARY "the METIS library was not found")

tercet_offer_part(HYPRE)
if(TERCET_HYPRE AND TERCET_WITH_MPI)
  find_path(HYPRE_INCLUDE_DIR _hypre_parcsr_ls.h PATH_SUFFIXES hypre)
  find_library(HYPRE_LIBRARY HYPRE)
  if(HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
    include(CheckCXXSourceCompiles)
    include(CMakePushCheckState)
    cmake_push_check_state(RESET)
    set(CMAKE_REQUIRED_INCLUDES ${HYPRE_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${HYPRE_LIBRARY} MPI::MPI_CXX OpenMP::OpenMP_CXX)
    set(CMAKE_REQUIRED_QUIET ON)
    unset(hypre_is_usable CACHE)
    # Of a hypre built for another MPI, which would crash, the linker only warns.
    check_cxx_source_compiles([[
      #include <_hypre_parcsr_ls.h>
      #include <type_traits>
      static_assert(HYPRE_RELEASE_NUMBER >= 22600 && HYPRE_HAVE_MPI);
      static_assert(std::is_same_v<HYPRE_Complex, double>);
      int main() { return MPI_Init(nullptr, nullptr) + HYPRE_BoomerAMGCreate(nullptr); }
      ]] hypre_is_usable FAIL_REGEX "may conflict with libmpi")
    cmake_pop_check_state()
  endif()
endif()
tercet_settle_part(HYPRE TERCET_WITH_MPI "hypre needs MPI"
                         HYPRE_INCLUDE_DIR "hypre's _hypre_parcsr_ls.h was not found"
                         HYPRE_LIBRARY "the hypre library was not found"
                         hypre_is_usable "${HYPRE_LIBRARY} does not link as hypre 2.26 or later, \
for real doubles and this MPI")

tercet_offer_part(HDF5)
if(TERCET_HDF5)
  enable_language(C)  # FindHDF5 compiles a probe
  set(HDF5_PREFER_PARALLEL ${TERCET_WITH_MPI})
  find_package(HDF5 1.10.7 COMPONENTS C)
endif()
if(HDF5_FOUND)
  # CMake's own HDF5_IS_PARALLEL is wrong for HDF5 2.
  set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_QUIET ON)
  include(CheckCXXSymbolExists)
  unset(hdf5_is_parallel CACHE)
  check_cxx_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h hdf5_is_parallel)
  unset(CMAKE_REQUIRED_INCLUDES)
  if(NOT hdf5_is_parallel)
    set(hdf5_is_serial ON)
  endif()
endif()
if(TERCET_WITH_MPI)
  set(hdf5_kind hdf5_is_parallel "MPI needs a parallel HDF5, and the one found is serial")
else()
  set(hdf5_kind hdf5_is_serial "the HDF5 found is parallel, and so needs MPI")
endif()
tercet_settle_part(HDF5 HDF5_FOUND "HDF5 1.10.7 or later was not found" ${hdf5_kind})

tercet_offer_part(TESTS)
if(TERCET_TESTS)
  find_package(GTest QUIET)
  find_package(rapidcheck QUIET)
  if(TARGET GTest::gmock)
    set(gmock_found ON)
  endif()
endif()
tercet_settle_part(TESTS GTest_FOUND "GoogleTest was not found"
                         gmock_found "GoogleMock was not found"
                         rapidcheck_FOUND "RapidCheck was not found")

# Finds a hypre that Tercet can use, and sets hypre_folders to the folders of its headers.

tercet_offer_part(HYPRE)
set(hypre_has_its_umpire ON)
set(hypre_spares_the_gpu ON)
if(TERCET_HYPRE AND TERCET_WITH_MPI)
  find_path(HYPRE_INCLUDE_DIR _hypre_parcsr_ls.h PATH_SUFFIXES hypre)
  find_library(HYPRE_LIBRARY HYPRE)
endif()
if(TERCET_HYPRE AND TERCET_WITH_MPI AND HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  set(hypre_folders ${HYPRE_INCLUDE_DIR})
  file(STRINGS ${HYPRE_INCLUDE_DIR}/HYPRE_config.h settings REGEX "^#define HYPRE_")
  if(settings MATCHES "HYPRE_USING_UMPIRE")  # hypre's headers then include Umpire's
    find_path(UMPIRE_INCLUDE_DIR umpire/config.hpp HINTS ${HYPRE_INCLUDE_DIR})
    set(hypre_has_its_umpire ${UMPIRE_INCLUDE_DIR})
    list(APPEND hypre_folders ${UMPIRE_INCLUDE_DIR})
  endif()
  string(REGEX MATCH "HYPRE_RELEASE_NUMBER +([0-9]+)" release "${settings}")
  set(release "${CMAKE_MATCH_1}")
  if(settings MATCHES "HYPRE_USING_GPU " AND release LESS 23100)
    set(hypre_spares_the_gpu OFF)
  endif()
endif()
if(hypre_folders AND hypre_has_its_umpire AND hypre_spares_the_gpu)
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES ${hypre_folders})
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
tercet_settle_part(HYPRE
  TERCET_WITH_MPI "hypre needs MPI"
  HYPRE_INCLUDE_DIR "hypre's _hypre_parcsr_ls.h was not found"
  HYPRE_LIBRARY "the hypre library was not found"
  hypre_spares_the_gpu "a hypre built for GPUs must be 2.31 or later, or it opens a GPU in every run"
  hypre_has_its_umpire "hypre was built with Umpire, whose umpire/config.hpp was not found: set UMPIRE_INCLUDE_DIR"
  hypre_is_usable "${HYPRE_LIBRARY} does not link as hypre 2.26 or later, for real doubles and this MPI")

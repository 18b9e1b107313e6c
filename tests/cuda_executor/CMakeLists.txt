# Links the programs a second time, into executor/bin, with a stand-in for the CUDA runtime that
# executes their PTX. Nothing here is installed.

add_library(tercet_executor OBJECT)
tercet_add_batch(tercet_executor instructions hot
  access.cpp arithmetic.cpp cooperation.cpp kernel.cpp launch.cpp races.cpp share_rows.cpp
  translate.cpp)
tercet_add_batch(tercet_executor runtime hot
  environment.cpp fat_binary.cpp memory.cpp ptx.cpp registry.cpp runtime_device.cpp runtime_work.cpp
  streams.cpp)
target_link_libraries(tercet_executor PUBLIC tercet_options fmt::fmt ${CMAKE_DL_LIBS})
target_compile_options(tercet_executor PRIVATE -fopenmp-simd)
target_include_directories(tercet_executor SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
if(TERCET_WITH_MPI)
  target_sources(tercet_executor PRIVATE gpu_aware_mpi.cpp)
  target_link_libraries(tercet_executor PUBLIC MPI::MPI_CXX)
endif()

set(folder ${PROJECT_BINARY_DIR}/executor)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ../share ${folder}/share SYMBOLIC)

function(use_executor target)
  target_link_libraries(${target} PRIVATE tercet_executor)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder}/bin
                        LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None TERCET_SIMULATED ON)
endfunction()

foreach(program tercet-bdf tercet-heat tercet-hydro tercet-roof tercet-vms tercet-tests)
  add_executable(simulated-${program} $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  get_target_property(hip_objects ${program} SOURCES)
  list(FILTER hip_objects INCLUDE REGEX "[.]o$")
  target_link_libraries(simulated-${program} PRIVATE ${hip_objects} ${libraries})
  set_target_properties(simulated-${program} PROPERTIES OUTPUT_NAME ${program})
  add_dependencies(simulated-${program} ${program})
  use_executor(simulated-${program})
endforeach()
add_dependencies(simulated-tercet-tests simulated-tercet-bdf simulated-tercet-heat simulated-tercet-hydro
                 simulated-tercet-roof simulated-tercet-vms)

add_tests(simulated-tercet-tests Simulated.Cuda "*cuda*:*Cuda*:Mpi.RunsTheSharedLayers*-*Long*:*DegreeOfBdf*"
          6 cuda ENVIRONMENT TERCET_REQUIRE_BACKENDS=cuda PROPERTIES COST 20)
set(label cuda)
if(TERCET_BUILD_FOR STREQUAL long_tests)  # which has every degree
  set(label long)
endif()
add_tests(simulated-tercet-tests Simulated.Degrees "*Cuda*DegreeOfBdf*" 1 ${label})

add_executable(executor-tests executor_test.cpp planted_kernels.cu sampler.cu)
use_executor(executor-tests)
target_link_libraries(executor-tests PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(executor-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # builds quickly
target_compile_definitions(executor-tests PRIVATE $<$<BOOL:${TERCET_WITH_MPI}>:TERCET_WITH_MPI>)
# Only PTX, since ptxas would object to the local array that the sampler has on purpose.
set_target_properties(executor-tests PROPERTIES CUDA_ARCHITECTURES 90-virtual)
gtest_discover_tests(executor-tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES LABELS cuda)

include(GoogleTest)

add_executable(tercet-tests)
tercet_add_batch(tercet-tests common hot
  support/devices.cpp support/main.cpp support/program.cpp support/re2_writer.cpp support/text.cpp
  common/base_test.cpp common/deck_test.cpp common/device_test.cpp common/halo_test.cpp
  common/hex_file_test.cpp common/host_test.cpp common/language_test.cpp common/mesh_test.cpp
  common/msh_test.cpp common/ranks_test.cpp common/reduce_test.cpp common/run_test.cpp)
tercet_add_batch(tercet-tests all hot
  apps/all/burn_in_test.cpp apps/all/injection_test.cpp
  apps/all/asynchrony_test.cpp apps/all/checkpoint_test.cpp apps/all/cluster_test.cpp
  apps/all/drivers_test.cpp apps/all/ensemble_test.cpp apps/all/memory_test.cpp
  apps/all/outputs_test.cpp apps/all/verdict_test.cpp apps/heat_test.cpp apps/hydro/command_test.cpp
  apps/hydro/deck_test.cpp apps/hydro/output_test.cpp apps/hydro/parallel_test.cpp
  apps/hydro/solver_test.cpp kernels/hydro/walls_test.cpp)
tercet_add_batch(tercet-tests bdf hot
  apps/bdf/basis_test.cpp apps/bdf/cases_test.cpp apps/bdf/coarsening_test.cpp
  apps/bdf/command_test.cpp apps/bdf/convergence_test.cpp apps/bdf/defaults_test.cpp
  apps/bdf/exact_flows_test.cpp apps/bdf/properties_test.cpp
  apps/bdf/general_devices_test.cpp apps/bdf/invariance_test.cpp apps/bdf/mixed_cg_test.cpp apps/bdf/precision_test.cpp apps/bdf/operators_test.cpp
  apps/bdf/parallel_test.cpp apps/bdf/refusals_test.cpp apps/bdf/safeguards_test.cpp
  apps/bdf/scales_test.cpp apps/bdf/solvers_test.cpp kernels/bdf/plain_test.cpp)
tercet_add_batch(tercet-tests vms hot
  apps/vms/command_test.cpp apps/vms/defaults_test.cpp apps/vms/flow_test.cpp
  apps/vms/indexed_mesh_test.cpp
  apps/vms/input_test.cpp apps/vms/outlets_test.cpp apps/vms/parallel_test.cpp
  apps/vms/pulsatile_test.cpp apps/vms/scaling_test.cpp apps/vms/single_test.cpp
  apps/vms/waveform_test.cpp
  kernels/vms/oracle_test.cpp kernels/vms/schedule_test.cpp)
tercet_add_kernels(tercet-tests vms_shapes tercet::vms tests/kernels/vms/shape_kernels.h)
tercet_add_kernels(tercet-tests probe tercet::testing tests/common/probe_kernels.h)
tercet_add_kernels(tercet-tests language tercet::testing tests/common/language_kernels.h PRECISIONS double float)
target_link_libraries(tercet-tests PRIVATE
  tercet_bdf tercet_hydro tercet_vms GTest::gtest GTest::gmock rapidcheck
  nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
target_compile_options(tercet-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # builds quickly
if(TERCET_SANITIZE)  # The tests' own code would take twice as long to compile with them.
  add_library(tests_unsanitized INTERFACE)  # its options follow those of tercet_options
  target_compile_options(tests_unsanitized INTERFACE -fno-sanitize=all -g0)
  target_link_libraries(tercet-tests PRIVATE tercet_options tests_unsanitized)
  foreach(module language language_single probe vms_shapes)
    set_source_files_properties(${PROJECT_BINARY_DIR}/generated/modules/${module}_cpu.cpp
                                PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endif()
target_precompile_headers(tercet-tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:<gmock/gmock.h$<ANGLE-R>;<random$<ANGLE-R>;${PROJECT_SOURCE_DIR}/cmake/precompiled.h>")
add_dependencies(tercet-tests tercet-bdf tercet-heat tercet-hydro tercet-roof tercet-vms tercet-vms-mesh)
install(TARGETS tercet-tests DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
if(TERCET_WITH_MPI)
  target_compile_definitions(tercet-tests PRIVATE TERCET_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()

# Starting the program takes longer than most tests, above all under the sanitizers.
option(TERCET_TEST_SHARDS "Run many tests in each process, and list only those that fail" ${TERCET_SANITIZE})

# add_tests(PROGRAM NAME FILTER SHARDS LABEL [ENVIRONMENT SETTING] [PROPERTIES PROPERTY VALUE...])
function(add_tests program name filter shards label)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" ENVIRONMENT PROPERTIES)
  set(properties LABELS ${label} TIMEOUT 3600 ${arg_PROPERTIES})
  if(NOT TERCET_TEST_SHARDS)
    if(arg_ENVIRONMENT)
      list(APPEND properties ENVIRONMENT ${arg_ENVIRONMENT})
    endif()
    string(REGEX MATCH "^Simulated[.]" prefix ${name})
    gtest_discover_tests(${program} TEST_FILTER ${filter} TEST_PREFIX "${prefix}" NO_PRETTY_VALUES
                         DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
    return()
  endif()
  foreach(number RANGE 1 ${shards})
    math(EXPR index "${number} - 1")
    add_test(NAME ${name}.${number} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name}.${number} PROPERTIES ${properties} ENVIRONMENT
                         "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index};${arg_ENVIRONMENT}")
  endforeach()
endfunction()

# "long" tests take minutes and run on request. "heavy" ones are too slow only for a debug build.
add_tests(tercet-tests Quick "*-*Long*:*Heavy*:*/opencl*" 16 quick)
add_tests(tercet-tests Heavy "*Heavy*-*/opencl*" 16 heavy PROPERTIES COST 10)
add_tests(tercet-tests Long "*Long*" 16 long)
if(TERCET_SANITIZE)
  # Telling PoCL's leaks from ours needs a full stack for each allocation: 20 s per kernel build.
  set(opencl_setting ASAN_OPTIONS=detect_leaks=0)
else()
  add_subdirectory(mocks)  # a sanitizer's runtime must be the first library
endif()
# Tests of one OpenCL shape take turns, or each would compile the same kernels. Their cost starts them early.
foreach(shape opencl opencl_24_lanes)
  set(in_turn ENVIRONMENT ${opencl_setting} PROPERTIES RESOURCE_LOCK ${shape} COST 50)
  add_tests(tercet-tests Quick.${shape} "*/${shape}-*Long*:*Heavy*" 1 opencl ${in_turn})
  add_tests(tercet-tests Heavy.${shape} "*Heavy*/${shape}-*Long*" 1 heavy ${in_turn})
endforeach()

if(TERCET_WITH_EXECUTOR)
  add_subdirectory(cuda_executor)
endif()

# The Python tools. A test is skipped if no Python has the modules named after its label. They are
# long, so their cost starts them first.
function(add_script_test name label)
  add_test(NAME Scripts.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/run ${name} ${ARGN})
  set_tests_properties(Scripts.${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 COST 100 ENVIRONMENT
                       "TERCET_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};TERCET_MPIRUN=${MPIEXEC_EXECUTABLE}")
endfunction()
add_script_test(configure heavy)
add_script_test(findings quick)
add_script_test(layers quick)
add_script_test(library.Installed heavy)
add_script_test(library.Subdirectory long)
add_script_test(setup heavy)
if(TERCET_WITH_MPI AND TERCET_WITH_HDF5 AND TERCET_WITH_OPENCL)
  add_script_test(acceptance heavy matplotlib)
  add_script_test(benchmark heavy matplotlib)
  add_script_test(benchmark_tool heavy matplotlib)
  add_script_test(burn_in heavy h5py)
  add_script_test(burn_in_trials long h5py)
  add_script_test(fields heavy h5py matplotlib vtkmodules.vtkIOXdmf2)
  add_script_test(import_simvascular heavy vtkmodules.util.numpy_support)
  add_script_test(import_values heavy vtkmodules.util.numpy_support)
  add_script_test(plot heavy h5py matplotlib)
  add_script_test(precision heavy h5py)
  add_script_test(references heavy h5py)
  add_script_test(released_files heavy h5py matplotlib)
  add_script_test(tutorials heavy h5py matplotlib)
endif()

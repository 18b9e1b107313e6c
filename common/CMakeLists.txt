add_library(tercet_common STATIC ${PROJECT_BINARY_DIR}/generated/absent_drivers.cpp)
add_library(Tercet::common ALIAS tercet_common)
set_target_properties(tercet_common PROPERTIES EXPORT_NAME common)
tercet_use_precompiled_headers(tercet_common)
tercet_add_batch(tercet_common base hot
  base/box.cpp base/communicator.cpp base/files.cpp base/launcher.cpp base/point.cpp
  base/stop_signals.cpp base/text.cpp
  deck/expression.cpp deck/formula.cpp device/cpu/driver.cpp device/cpu/host_device.cpp
  device/device.cpp device/range.cpp device/staging.cpp mesh/grid/decomposition.cpp)
tercet_add_batch(tercet_common exchanges hot
  halo/gather_scatter.cpp halo/halo_exchange.cpp halo/redistribution.cpp halo/remote_values.cpp)
tercet_add_batch(tercet_common sums hot
  reduce/checksum.cpp reduce/host_sums.cpp reduce/reducer.cpp)
tercet_add_batch(tercet_common arrays hot
  io/array_reader.cpp io/array_writer.cpp io/csv.cpp io/file_checksum.cpp io/layout.cpp
  io/migration.cpp)
tercet_add_batch(tercet_common hex hot
  mesh/box_tree.cpp mesh/wall_flux.cpp mesh/hex/hex_box.cpp mesh/hex/hex_file.cpp
  mesh/hex/hex_joints.cpp mesh/hex/hex_shapes.cpp mesh/hex/hex_topology.cpp
  mesh/hex/hex_vertices.cpp mesh/hex/stored_hex_mesh.cpp)
tercet_add_batch(tercet_common readers hot
  mesh/hex/msh_hex_reader.cpp mesh/hex/re2_reader.cpp mesh/msh/msh_cursor.cpp
  mesh/msh/msh_parser.cpp mesh/tet/msh_tet_reader.cpp)
tercet_add_batch(tercet_common tet hot
  mesh/partition.cpp mesh/tet/box_tet_mesh.cpp mesh/tet/face_patch.cpp mesh/tet/fans.cpp
  mesh/tet/file_tet_mesh.cpp
  mesh/tet/indexed_format.cpp mesh/tet/indexed_tet_mesh.cpp mesh/tet/indexed_writer.cpp
  mesh/tet/splitting.cpp mesh/tet/stored_tet_mesh.cpp mesh/tet/tet_part.cpp
  mesh/tet/tet_topology.cpp)
tercet_add_batch(tercet_common run cold
  deck/keys.cpp deck/sampling.cpp deck/toml_limits.cpp device/backends.cpp device/control_groups.cpp
  device/cores.cpp device/host.cpp device/processor.cpp io/draft.cpp io/earlier_files.cpp
  io/field_series.cpp io/folder_lock.cpp io/outputs.cpp io/xdmf.cpp
  run/console.cpp run/rank_map.cpp run/samples.cpp run/statistics.cpp)
tercet_add_batch(tercet_common driver cold
  driver/announcements.cpp driver/driver.cpp driver/energy.cpp driver/ensemble.cpp driver/inputs.cpp driver/job.cpp
  driver/memory.cpp driver/output_folder.cpp driver/recorder.cpp driver/resources.cpp
  driver/restart.cpp driver/trace.cpp)
tercet_add_batch(tercet_common burn_in cold
  driver/burn_in/diagnosis.cpp driver/burn_in/links.cpp driver/burn_in/messages.cpp
  driver/burn_in/roll_call.cpp driver/burn_in/rounds.cpp run/burn_in_findings.cpp run/speed_over_time.cpp)
tercet_add_batch(tercet_common toml parsing
  deck/toml_deck.cpp)
tercet_add_batch(tercet_common options parsing
  run/options.cpp)
tercet_add_batch(tercet_common json parsing
  driver/burn_in/burn_in.cpp run/report.cpp run/verification.cpp)
tercet_add_kernels(tercet_common gather tercet common/halo/gather_kernels.h PRECISIONS double float)
tercet_add_kernels(tercet_common halo tercet common/halo/halo_kernels.h PRECISIONS double float)
tercet_add_kernels(tercet_common reduce tercet common/reduce/reduce_kernels.h PRECISIONS double float)
target_link_libraries(tercet_common
  PUBLIC tercet_options fmt::fmt
  PRIVATE ${tercet_drivers} OpenMP::OpenMP_CXX CLI11::CLI11 nlohmann_json::nlohmann_json
          tomlplusplus::tomlplusplus ${MUPARSER_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(tercet_common SYSTEM PRIVATE ${MUPARSER_INCLUDE_DIR})
target_compile_definitions(tercet_common PRIVATE TERCET_VERSION="${PROJECT_VERSION}")

if(TERCET_WITH_MPI)
  target_sources(tercet_common PRIVATE base/communicator_mpi.cpp)
  target_link_libraries(tercet_common PRIVATE MPI::MPI_CXX)
  tercet_export_dependency(MPI COMPONENTS CXX LED_BY MPI_CXX_COMPILER)
else()
  target_sources(tercet_common PRIVATE base/communicator_serial.cpp)
endif()

if(TERCET_WITH_METIS)
  target_link_libraries(tercet_common PRIVATE ${METIS_LIBRARY})
  target_include_directories(tercet_common SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_compile_definitions(tercet_common PRIVATE TERCET_WITH_METIS)
endif()

if(TERCET_WITH_HDF5)
  tercet_add_batch(tercet_common hdf5 cold io/hdf5_file.cpp)
  # The package names the files, since FindHDF5 needs a C compiler and fails in a folder with a space.
  target_link_libraries(tercet_common PRIVATE $<BUILD_INTERFACE:HDF5::HDF5> "$<INSTALL_INTERFACE:${HDF5_LIBRARIES}>")
else()
  target_sources(tercet_common PRIVATE io/hdf5_absent.cpp)
endif()

# What a report says of the build. The commit is that of the last configuration.
execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
list(FILTER host_flags EXCLUDE REGEX "^-W")
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${host_flags})
set(rules_file ${PROJECT_SOURCE_DIR}/scripts/tercet/reference_rules.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules_file})
file(READ ${rules_file} rules)
set(facts ${PROJECT_BINARY_DIR}/generated/build_facts.cpp)
file(CONFIGURE OUTPUT ${facts} CONTENT [[
#include "common/run/report.h"
const char* const tercet::reference_rules = R"text(${rules})text";
const tercet::BuildFacts tercet::build_facts{"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}",
                                             R"text(${flags})text", "${commit}"};
]])
target_sources(tercet_common PRIVATE ${facts})

# Includes each optional backend's common/device/NAME/backend.cmake, which settles its part. If that
# is on, the file calls tercet_add_driver(NAME). A backend whose kernels are compiled ahead of time
# also adds its name to tercet_compiled_backends, and has a compile.cmake, which defines
# tercet_compile_NAME(TARGET SOURCE). Other projects run that too, so it may read only exported settings.

set(TERCET_BUILD_FOR any CACHE STRING "Whose GPUs to compile for: any, here, tests or long_tests")
if(NOT TERCET_BUILD_FOR MATCHES "^(any|here|tests|long_tests)$")
  message(FATAL_ERROR "TERCET_BUILD_FOR is '${TERCET_BUILD_FOR}': give any, here, tests or long_tests")
endif()
file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set(folders "-B ${folder}")
if(folder MATCHES "^[.][.]")
  set(folder ${PROJECT_BINARY_DIR})
  set(folders "-S ${PROJECT_SOURCE_DIR} -B ${folder}")
endif()
set(for_compute_nodes
    "For compute nodes, run: cmake ${folders} -DTERCET_BUILD_FOR=any && cmake --build ${folder} -j 8")

function(tercet_add_driver name)
  add_library(tercet_${name} OBJECT ${PROJECT_SOURCE_DIR}/common/device/${name}/driver.cpp)
  target_link_libraries(tercet_${name} PRIVATE tercet_options fmt::fmt)
  set(tercet_drivers ${tercet_drivers} tercet_${name} PARENT_SCOPE)
endfunction()

set(absent_drivers "")
set(tercet_compiled_backends "")
file(GLOB backend_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/device/*/backend.cmake)
foreach(backend_file IN LISTS backend_files)
  string(REGEX REPLACE ".*/([^/]+)/backend.cmake" "\\1" backend ${backend_file})
  string(TOUPPER ${backend} part)
  tercet_offer_part(${part})
  include(${backend_file})
  if(NOT TERCET_WITH_${part})
    string(APPEND absent_drivers "const Driver ${backend}_driver{.list = [](const DeviceOptions&) {
  return DeviceList{{}, R\"text(this build does not include the backend (${tercet_why_no_${part}}))text\"};
}};\n")
  endif()
endforeach()
tercet_export_settings(tercet_compiled_backends)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/absent_drivers.cpp CONTENT
     "#include \"common/device/backends.h\"\nnamespace tercet {\n${absent_drivers}}\n")

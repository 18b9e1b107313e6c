# Includes each optional backend's common/device/NAME/backend.cmake, which settles its part. If that
# is on, the file calls tercet_add_driver(NAME). A backend whose kernels are compiled ahead of time
# also adds its name to tercet_compiled_backends, and defines tercet_compile_NAME(TARGET SOURCE).

function(tercet_add_driver name)
  add_library(tercet_${name} OBJECT ${PROJECT_SOURCE_DIR}/common/device/${name}/driver.cpp)
  target_link_libraries(tercet_${name} PRIVATE tercet_options fmt::fmt)
  set(tercet_drivers ${tercet_drivers} tercet_${name} PARENT_SCOPE)
endfunction()

set(built_backends "#pragma once\n")
file(GLOB backend_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/device/*/backend.cmake)
foreach(backend_file IN LISTS backend_files)
  string(REGEX REPLACE ".*/([^/]+)/backend.cmake" "\\1" part ${backend_file})
  string(TOUPPER ${part} part)
  tercet_offer_part(${part})
  include(${backend_file})
  string(APPEND built_backends "#cmakedefine01 TERCET_WITH_${part}\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/built_backends.h CONTENT "${built_backends}")

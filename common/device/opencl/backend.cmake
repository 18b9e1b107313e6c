if(TERCET_OPENCL)
  # The system's loader, not one that a toolkit has put on the PATH.
  find_library(OpenCL_LIBRARY OpenCL NO_SYSTEM_ENVIRONMENT_PATH)
  find_package(OpenCL)
  find_path(OpenCL_BINDINGS_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIR})
endif()
tercet_settle_part(OPENCL OpenCL_FOUND "the OpenCL loader or its headers were not found"
                          OpenCL_BINDINGS_DIR "CL/opencl.hpp was not found")
if(NOT TERCET_WITH_OPENCL)
  return()
endif()

tercet_add_driver(opencl)
target_link_libraries(tercet_opencl PRIVATE OpenCL::OpenCL)
tercet_export_dependency(OpenCL LED_BY OpenCL_LIBRARY OpenCL_INCLUDE_DIR)
target_include_directories(tercet_opencl SYSTEM PRIVATE ${OpenCL_BINDINGS_DIR})
target_compile_definitions(tercet_opencl PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)

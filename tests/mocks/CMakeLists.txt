# Stand-ins for other parties' software, which a test puts before the real one with LD_PRELOAD. Each
# file names its sources. Nothing here is installed.
function(add_mock name)
  add_library(mock-${name} MODULE ${name}.cpp)
  set_target_properties(mock-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mocks)
  target_link_libraries(mock-${name} PRIVATE tercet_options ${CMAKE_DL_LIBS})
  target_compile_options(mock-${name} PRIVATE -O0)  # builds quickly
  add_dependencies(tercet-tests mock-${name})
endfunction()

add_mock(lustre)
if(TERCET_WITH_MPI)
  add_mock(faults)
  target_link_libraries(mock-faults PRIVATE MPI::MPI_CXX)
endif()
if(TERCET_WITH_OPENCL)
  add_mock(opencl)
  target_link_libraries(mock-opencl PRIVATE OpenCL::OpenCL)
  target_compile_definitions(mock-opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()
if(TERCET_WITH_HIP)
  add_mock(hip)
  target_compile_definitions(mock-hip PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(mock-hip PRIVATE -idirafter${TERCET_HIP_INCLUDE_DIR})
endif()

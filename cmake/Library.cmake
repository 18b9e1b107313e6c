# What another project needs, to use Tercet::common and tercet_add_kernels() after either
# find_package(Tercet) or add_subdirectory().

function(tercet_add_to_package code)
  set_property(GLOBAL APPEND_STRING PROPERTY tercet_package_code "${code}\n")
endfunction()

# tercet_export_settings(VARIABLE...) gives that project the values that these variables have now.
function(tercet_export_settings)
  foreach(variable IN LISTS ARGN)
    set(${variable} "${${variable}}" CACHE INTERNAL "")
    tercet_add_to_package("set(${variable} [[${${variable}}]] CACHE INTERNAL \"\")")
  endforeach()
endfunction()

# tercet_export_dependency(PACKAGE [OPTION...] [LED_BY VARIABLE...]) makes the package find what this
# build found. The variables are paths that lead to it, besides PACKAGE_DIR.
function(tercet_export_dependency package)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LED_BY)
  foreach(variable ${package}_DIR ${arg_LED_BY})
    if(EXISTS "${${variable}}")
      tercet_add_to_package("tercet_suggest(${variable} [[${${variable}}]])")
    endif()
  endforeach()
  list(JOIN arg_UNPARSED_ARGUMENTS " " options)
  tercet_add_to_package("find_dependency(${package} ${options})")
endfunction()

# As the component "library", which the packages and the bundle leave out.
function(tercet_install_library)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
  set(package lib/cmake/Tercet)
  install(TARGETS tercet_common tercet_options ${tercet_drivers} EXPORT Tercet ARCHIVE DESTINATION lib)
  install(EXPORT Tercet NAMESPACE Tercet:: DESTINATION ${package} FILE TercetTargets.cmake)
  install(DIRECTORY common DESTINATION include/tercet FILES_MATCHING PATTERN *.h PATTERN compile.cmake)
  install(DIRECTORY examples DESTINATION share/tercet)

  get_property(package_code GLOBAL PROPERTY tercet_package_code)
  set(config ${PROJECT_BINARY_DIR}/package/TercetConfig)
  configure_file(cmake/TercetConfig.cmake.in ${config}.cmake @ONLY)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(${config}Version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${config}.cmake ${config}Version.cmake cmake/Kernels.cmake cmake/KernelModule.cmake
                cmake/KernelText.cmake DESTINATION ${package})
endfunction()

set(tercet_root ${PROJECT_SOURCE_DIR} CACHE INTERNAL "The folder that holds common/")

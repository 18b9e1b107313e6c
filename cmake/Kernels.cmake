# tercet_add_kernels(TARGET NAME NAMESPACE FILE) builds one kernel file for every backend.
# Host code then includes "modules/NAME.h" and calls launch<kernel>(...).
#
# With MACRO M VALUES V..., the file is built once for each whole number V, with M defined as V.
# A launch then names its variant: launch<kernel>(device, NAME_variant(V), ...).
function(tercet_add_kernels target name namespace file)
  cmake_parse_arguments(PARSE_ARGV 4 variant "" MACRO VALUES)
  set(stem ${PROJECT_BINARY_DIR}/generated/modules/${name})
  set(outputs ${stem}.h ${stem}_module.h ${stem}.cpp)
  if(TERCET_WITH_CUDA AND NOT variant_MACRO)
    list(APPEND outputs ${stem}_cuda.cu)
  endif()
  foreach(value IN LISTS variant_VALUES)
    list(APPEND outputs ${stem}_${value}.cpp)
    if(TERCET_WITH_CUDA)
      list(APPEND outputs ${stem}_${value}_cuda.cu)
    endif()
  endforeach()
  list(JOIN variant_VALUES , values)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelModule.cmake)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILE=${file} -DNAME=${name}
            -DNAMESPACE=${namespace} -DSTEM=${stem} -DWITH_CUDA=${TERCET_WITH_CUDA}
            -DMACRO=${variant_MACRO} -DVALUES=${values} -P ${script}
    DEPENDS ${PROJECT_SOURCE_DIR}/${file} ${script}
    DEPFILE ${stem}.d
    COMMENT "Generating kernel module ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
endfunction()

# Compiles a target's sources as one, which makes building and linting three times as fast. Those
# with kernels stay apart, since kernel files may give one name different meanings.
function(tercet_unite_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(apart ON)
    if(NOT IS_ABSOLUTE ${source})
      file(STRINGS ${source} apart REGEX "^#include (\"modules/[a-z_]+[.]h|<Eigen|<hdf5|<CL/)")
      list(FILTER apart EXCLUDE REGEX "_module[.]h")
    endif()
    if(apart)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

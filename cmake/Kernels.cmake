file(GLOB tercet_language_files ${PROJECT_SOURCE_DIR}/common/device/language/*)

# tercet_add_kernels(TARGET NAME NAMESPACE FILE) builds one kernel file for every backend.
# Host code then includes "modules/NAME.h" and calls launch<kernel>(...).
#
# With MACRO M VALUES V..., the file is built once for each whole number V, with M defined as V.
# A launch then names its variant: launch<kernel>(device, NAME_variant(V), ...).
function(tercet_add_kernels target name namespace file)
  cmake_parse_arguments(PARSE_ARGV 4 variant "" MACRO VALUES)
  set(stem ${PROJECT_BINARY_DIR}/generated/modules/${name})
  set(outputs ${stem}.h ${stem}_module.h ${stem}.cpp)
  set(stems ${stem})
  if(variant_MACRO)
    list(TRANSFORM variant_VALUES PREPEND ${stem}_ OUTPUT_VARIABLE stems)
    list(TRANSFORM stems APPEND .cpp OUTPUT_VARIABLE variants)
    list(APPEND outputs ${variants})
  endif()
  target_sources(${target} PRIVATE ${outputs})
  foreach(backend IN LISTS tercet_compiled_backends)
    foreach(module IN LISTS stems)
      list(APPEND outputs ${module}_${backend}.cu)
      cmake_language(CALL tercet_compile_${backend} ${target} ${module}_${backend}.cu)
    endforeach()
  endforeach()
  list(JOIN tercet_compiled_backends , backends)
  list(JOIN variant_VALUES , values)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelModule.cmake)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILE=${file} -DNAME=${name}
            -DNAMESPACE=${namespace} -DSTEM=${stem} -DBACKENDS=${backends}
            -DMACRO=${variant_MACRO} -DVALUES=${values} -P ${script}
    DEPENDS ${PROJECT_SOURCE_DIR}/${file} ${script}
    DEPFILE ${stem}.d
    COMMENT "Generating kernel module ${name}"
    VERBATIM)
endfunction()

# Compiles a target's sources as one, which makes building and linting three times as fast. Those
# with kernels stay apart, since kernel files may give one name different meanings.
function(tercet_unite_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(apart ON)
    if(NOT IS_ABSOLUTE ${source})
      file(STRINGS ${source} apart REGEX "^#include (\"modules/[a-z_]+[.]h|<Eigen|<hdf5)")
      list(FILTER apart EXCLUDE REGEX "_module[.]h")
    endif()
    if(apart)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

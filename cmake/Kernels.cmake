# tercet_add_kernels(TARGET NAME NAMESPACE FILE) builds one kernel file for every backend.
# Host code then includes "modules/NAME.h" and calls launch<kernel>(...).
function(tercet_add_kernels target name namespace file)
  set(stem ${PROJECT_BINARY_DIR}/generated/modules/${name})
  set(outputs ${stem}.h ${stem}_module.h ${stem}.cpp)
  if(TERCET_WITH_CUDA)
    list(APPEND outputs ${stem}_cuda.cu)
  endif()
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelModule.cmake)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILE=${file} -DNAME=${name}
            -DNAMESPACE=${namespace} -DSTEM=${stem} -DWITH_CUDA=${TERCET_WITH_CUDA} -P ${script}
    DEPENDS ${PROJECT_SOURCE_DIR}/${file} ${script}
    DEPFILE ${stem}.d
    COMMENT "Generating kernel module ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
endfunction()

foreach(backend IN LISTS tercet_compiled_backends)
  include(${tercet_root}/common/device/${backend}/compile.cmake)
endforeach()

# tercet_add_kernels(TARGET NAME NAMESPACE FILE) builds one kernel file for every backend. FILE and what
# it includes are named from the top of the caller's project.
# Host code then includes "modules/NAME.h" and calls launch<kernel>(...).
#
# With SUITS with_shuffles, without_shuffles, many_lanes or one_lane, it is built only for the backends
# that can have such a device.
#
# With PRECISIONS double float, or either one, the file is built with Real as each. NAME_module() is the
# first, and NAME_single_module() the floats beside doubles. launch<kernel, float> chooses.
#
# With MACRO M VALUES V..., the file is built once for each whole number V, with M defined as V.
# A launch then names its variant: launch<kernel>(device, NAME_variant(V), ...). BUILT and
# BUILT_FOR_GPUS narrow the values that are compiled. The others are refused with the text of
# IF_LEFT_OUT, in which {backend} and {value} are filled in.
macro(tercet_add_kernels)
  if(cuda IN_LIST tercet_compiled_backends)  # here, since a function may not enable a language
    tercet_enable_cuda()
  endif()
  tercet_add_kernel_module(${ARGV})
endmacro()

function(tercet_add_kernel_module target name namespace file)
  cmake_parse_arguments(PARSE_ARGV 4 arg "" "SUITS;MACRO;IF_LEFT_OUT" "PRECISIONS;VALUES;BUILT;BUILT_FOR_GPUS")
  set(backends ${tercet_compiled_backends})
  if(NOT arg_SUITS)
    set(arg_SUITS any)
  elseif(arg_SUITS MATCHES "^(without_shuffles|one_lane)$")
    set(backends "")
  endif()
  if(NOT arg_BUILT)
    set(arg_BUILT ${arg_VALUES})
  endif()
  if(NOT arg_BUILT_FOR_GPUS)
    set(arg_BUILT_FOR_GPUS ${arg_BUILT})
  endif()

  set(stem ${PROJECT_BINARY_DIR}/generated/modules/${name})
  if(NOT arg_PRECISIONS)
    set(arg_PRECISIONS double)
  elseif(NOT arg_PRECISIONS MATCHES "^(double|float|double;float)$")
    message(FATAL_ERROR "the PRECISIONS of ${name} must be double, float, or double float")
  endif()
  set(starts ${stem})
  if(arg_PRECISIONS STREQUAL "double;float")
    list(APPEND starts ${stem}_single)
  endif()
  set(cpu_stems "")
  set(gpu_stems "")
  foreach(start IN LISTS starts)
    set(for_cpu ${start})
    set(for_gpus ${start})
    if(arg_MACRO)
      list(TRANSFORM arg_BUILT PREPEND ${start}_ OUTPUT_VARIABLE for_cpu)
      list(TRANSFORM arg_BUILT_FOR_GPUS PREPEND ${start}_ OUTPUT_VARIABLE for_gpus)
    endif()
    list(APPEND cpu_stems ${for_cpu})
    list(APPEND gpu_stems ${for_gpus})
  endforeach()
  list(TRANSFORM cpu_stems APPEND _cpu.cpp OUTPUT_VARIABLE outputs)
  if(TERCET_SANITIZE AND NOT tercet_is_optimised)  # so that a Pack stays in a register
    set_property(SOURCE ${outputs} APPEND PROPERTY COMPILE_OPTIONS -O1)
  endif()
  if(TERCET_SANITIZE AND TERCET_CHECK_BOUNDS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # A kernel has only views and local arrays, and each index of those is checked already.
    set_property(SOURCE ${outputs} APPEND PROPERTY COMPILE_OPTIONS --param=asan-instrument-reads=0
                 --param=asan-instrument-writes=0 --param=asan-stack=0 -fno-sanitize=null,pointer-overflow)
  endif()
  target_sources(${target} PRIVATE ${outputs})
  list(APPEND outputs ${stem}.h ${stem}_module.h ${stem}.cpp)
  foreach(backend IN LISTS backends)
    foreach(module IN LISTS gpu_stems)
      list(APPEND outputs ${module}_${backend}.cu)
      cmake_language(CALL tercet_compile_${backend} ${target} ${module}_${backend}.cu)
    endforeach()
  endforeach()

  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelModule.cmake)
  file(CONFIGURE OUTPUT ${stem}.cmake CONTENT [[
set(ROOT "${PROJECT_SOURCE_DIR}")
set(TERCET_ROOT "${tercet_root}")
set(FILE "${file}")
set(NAME ${name})
set(NAMESPACE ${namespace})
set(STEM "${stem}")
set(BACKENDS ${backends})
set(SUITS ${arg_SUITS})
set(PRECISIONS ${arg_PRECISIONS})
set(MACRO ${arg_MACRO})
set(VALUES ${arg_VALUES})
set(BUILT ${arg_BUILT})
set(BUILT_FOR_GPUS ${arg_BUILT_FOR_GPUS})
set(IF_LEFT_OUT "${arg_IF_LEFT_OUT}")
include("${script}")
]])
  # Files whose text is the same keep their times, so the dependency file's target is a stamp.
  add_custom_command(
    OUTPUT ${stem}.stamp
    BYPRODUCTS ${outputs}
    COMMAND ${CMAKE_COMMAND} -P ${stem}.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${file} ${script} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelText.cmake ${stem}.cmake
    DEPFILE ${stem}.d
    COMMENT "Generating kernel module ${name}"
    VERBATIM)
  if(NOT TARGET ${target}-modules)
    add_custom_target(${target}-modules)
    add_dependencies(${target} ${target}-modules)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
    # The descriptions of a target's modules are compiled as one file.
    set(descriptions ${PROJECT_BINARY_DIR}/generated/${target}-modules.cpp)
    file(GENERATE OUTPUT ${descriptions} CONTENT "$<JOIN:$<TARGET_PROPERTY:${target}-modules,includes>,>")
    target_sources(${target} PRIVATE ${descriptions})
  endif()
  set_property(TARGET ${target}-modules APPEND PROPERTY includes "#include \"modules/${name}.cpp\"\n")
  target_sources(${target}-modules PRIVATE ${stem}.stamp)
endfunction()

# Run with the settings of one tercet_add_kernels() of Kernels.cmake. Writes
#   STEM.h           the kernels' signatures, and their identities for launch<>()
#   STEM_module.h    the declaration of NAME_module() alone
#   STEM.cpp         that module: its kernels' names and entries, and its OpenCL source with all
#                    includes in place
#   STEM_cpu.cpp     the kernels for every host device
#   STEM_BACKEND.cu  the kernels for each other backend that compiles ahead of time
# The last two are written for each variant: with _single after STEM for floats beside doubles, and
# then _VALUE if there is a MACRO.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/KernelText.cmake)

set(source "")
set(included "")
append_source(${FILE})
string(SHA1 hash "${source}")  # changes the .cu files, for a compiler whose includes are not tracked

# Leaves a file alone if it has this text, so that nothing is compiled again.
function(write path text)
  set(text "// Generated from ${FILE} by cmake/KernelModule.cmake.\n${text}")
  if(EXISTS ${path})
    file(READ ${path} earlier)
  endif()
  if(NOT text STREQUAL earlier)
    file(WRITE ${path} "${text}")
  endif()
endfunction()

if(MACRO)
  list(GET VALUES 0 first)
  set(first_value _${first})
  set(first_definition "#define ${MACRO} ${first}\n")
endif()
list(GET PRECISIONS 0 first_real)
set(suffix_of_double "")
set(suffix_of_float _single)
set(suffix_of_${first_real} "")
set(precision_of_double in_double)
set(precision_of_float in_single)
foreach(real IN LISTS PRECISIONS)
  string(APPEND module_choices "  static constexpr ModuleGetter module(${real}*) {"
         " return ${NAMESPACE}::${NAME}${suffix_of_${real}}${first_value}_module; }\n")
endforeach()

# Each kernel gets an entry, whose parameters are numbers and arrays. Only CUDA and HIP need one for a
# kernel that has no array set.
set(heading "\nTERCET_KERNEL(_AT[(][A-Za-z0-9_]+[)])?[ \n]")
string(REGEX MATCHALL "${heading}[a-z0-9_]+[(]" headings "${source}")
set(index 0)
foreach(whole IN LISTS headings)
  string(REGEX MATCH "${heading}([a-z0-9_]+)" start "${whole}")
  set(lanes "${CMAKE_MATCH_1}")
  set(kernel ${CMAKE_MATCH_2})
  string(FIND "${source}" "${whole}" position)
  string(LENGTH "${start}" length)
  math(EXPR position "${position} + ${length}")
  string(SUBSTRING "${source}" ${position} 4000 text)
  read_parameters("${text}")
  set(entry "TERCET_ENTRY${lanes} ${kernel}(${flat}) {\n${body}}\n")
  string(REPLACE @kernel@ ${NAMESPACE}::${kernel} cpp_entry "${entry}")
  string(APPEND gpu_entries "${cpp_entry}")
  string(REPLACE _AT "" most_lanes "${lanes}")
  if(NOT lanes)
    set(most_lanes tercet::gpu_max_team_size)
  endif()
  string(APPEND gpu_kernels "    TERCET_GPU_ENTRY(entries::${kernel}, ${most_lanes}),\n")
  if(SUITS MATCHES "^(with_shuffles|many_lanes)$")
    set(run_team nullptr)
  elseif(array_sets)
    set(run_team cpu_entry<entries::${kernel}>)
    string(APPEND cpu_entries "${cpp_entry}")
  else()
    set(run_team cpu_entry<${kernel}>)
  endif()
  if(array_sets)
    string(REPLACE "${whole}" "\nTERCET_INLINE void ${kernel}_on_sets(" source "${source}")
    string(REPLACE @kernel@ ${kernel}_on_sets entry "${entry}")
    string(APPEND source "${entry}")
  endif()
  set(flops nullptr)
  if(source MATCHES "\nTERCET_FLOPS[(]${kernel},")
    set(flops ${kernel}_flops)
  endif()
  string(APPEND names "\"${kernel}\", ")
  string(APPEND host_kernels "    {${run_team}, ${flops}, TERCET_PACK_BYTES},\n")
  string(APPEND signatures "${array_sets}template <class Real>\nusing ${NAME}_${kernel}_signature = void(${parameters});\n")
  string(APPEND facts "template <>\nstruct KernelFacts<${NAMESPACE}::${kernel}> {
  static constexpr int index = ${index};\n  using FirstReal = ${first_real};\n${module_choices}  template <class T>
  using Signature = ${NAMESPACE}::${NAME}_${kernel}_signature<T>;\n};\n")
  math(EXPR index "${index} + 1")
endforeach()

# Writes the kernels of one variant, and appends it to `modules` and `declarations`. `value` is that
# of the macro, if there is one.
function(add_module suffix real value)
  set(name ${NAME}${suffix})
  set(definitions "")
  set(options "")
  if(MACRO)
    set(definitions "#define ${MACRO} ${value}\n")
    set(options "-D${MACRO}=${value}")
  endif()
  if(real STREQUAL float)
    string(APPEND definitions "#define TERCET_SINGLE\n")
    string(APPEND options " -DTERCET_SINGLE")
  endif()
  set(opening "#include \"${FILE}\"\nnamespace ${NAMESPACE} {\nnamespace {\nnamespace entries {\n")
  set(host nullptr)
  if(NOT MACRO OR value IN_LIST BUILT)
    set(host ${name}_host_kernels)
    set(table "extern const HostKernel ${host}[]")
    string(APPEND modules "${table};\n")
    write(${STEM}${suffix}_cpu.cpp "${definitions}#include \"common/device/cpu_entry.h\"
${opening}${cpu_entries}}\n}\n${table} = {\n${host_kernels}};\n}\n")
  endif()
  foreach(backend IN LISTS BACKENDS)
    set(entries nullptr)
    if(NOT MACRO OR value IN_LIST BUILT_FOR_GPUS)
      set(entries ${name}_${backend}_entries)
      set(table "extern const GpuEntry ${entries}[]")
      string(APPEND modules "${table};\n")
      write(${STEM}${suffix}_${backend}.cu "// ${hash}\n${definitions}#include \"common/device/${backend}/intrinsics.h\"
#include \"common/device/gpu_entry.h\"
${opening}${gpu_entries}}\n}\n${table} = {\n${gpu_kernels}};\n}\n")
    endif()
    string(APPEND compiled "{Backend::${backend}, ${entries}}, ")
  endforeach()
  string(REPLACE {value} "${value}" refusal "${IF_LEFT_OUT}")
  set(modules "${modules}const KernelModule& ${name}_module() {
  static const KernelModule module{\"${name}\", ${NAME}_kernels, Suits::${SUITS}, Precision::${precision_of_${real}},
      ${NAME}_source, \"${options}\", ${host}, {${compiled}}, \"${refusal}\"};
  return module;\n}\n" PARENT_SCOPE)
  set(declarations "${declarations}const KernelModule& ${name}_module();\n" PARENT_SCOPE)
endfunction()

foreach(real IN LISTS PRECISIONS)
  set(suffix "${suffix_of_${real}}")
  if(NOT MACRO)
    add_module("${suffix}" ${real} "")
    continue()
  endif()
  set(choices "")
  foreach(value IN LISTS VALUES)
    add_module(${suffix}_${value} ${real} ${value})
    string(APPEND choices "  if (value == ${value}) return ${NAME}${suffix}_${value}_module;\n")
  endforeach()
  set(getter "ModuleGetter ${NAME}${suffix}_variant(int value)")
  string(APPEND modules "${getter} {\n${choices}  return nullptr;\n}\n")
  string(APPEND declarations "${getter};\n")
endforeach()

write(${STEM}.cpp "#include \"common/device/gpu_entry.h\"
#include \"modules/${NAME}_module.h\"
namespace ${NAMESPACE} {
constexpr std::string_view ${NAME}_kernels[] = {${names}};
constexpr char ${NAME}_source[] = R\"opencl(${source})opencl\";
${modules}}\n")

write(${STEM}_module.h "#pragma once
#include \"common/device/module.h\"
namespace ${NAMESPACE} {\n${declarations}}\n")

write(${STEM}.h "#pragma once
${first_definition}#include \"${FILE}\"
#include \"modules/${NAME}_module.h\"
namespace ${NAMESPACE} {\n${signatures}}
namespace tercet {\n${facts}}\n")

string(REPLACE " " "\\ " target "${STEM}.stamp")
string(REPLACE " " "\\ " included "${included}")
string(REPLACE ";" " " included "${included}")
file(WRITE ${STEM}.d "${target}: ${included}\n")
file(TOUCH ${STEM}.stamp)

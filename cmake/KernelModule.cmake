# Run by Kernels.cmake with ROOT, FILE, NAME, NAMESPACE, STEM and BACKENDS. Writes
#   STEM.h         the kernels for the cpu backend, and their identities for launch<>()
#   STEM_module.h  the declaration of NAME_module() alone
#   STEM.cpp       its kernel names, and its OpenCL source with all includes in place
#   STEM_BACKEND.cu  its entry points on each backend that compiles ahead of time
# With MACRO and VALUES, the last two are written for each value as STEM_VALUE..., with the macro
# defined. STEM.h then gives only signatures, and STEM.cpp has NAME_variant(value).
cmake_minimum_required(VERSION 3.22)

# Appends a file to `source`, with each file that it includes, once.
function(append_source path)
  string(REPLACE "/prelude.h" "/prelude_opencl.h" path ${path})
  if(${ROOT}/${path} IN_LIST included)
    return()
  endif()
  list(APPEND included ${ROOT}/${path})
  file(READ ${ROOT}/${path} rest)
  string(REPLACE "#pragma once" "" rest "${rest}")
  while(rest MATCHES "#include \"([^\"]+)\"")
    set(header ${CMAKE_MATCH_1})
    string(LENGTH "${CMAKE_MATCH_0}" length)
    string(FIND "${rest}" "${CMAKE_MATCH_0}" position)
    string(SUBSTRING "${rest}" 0 ${position} before)
    math(EXPR position "${position} + ${length}")
    string(SUBSTRING "${rest}" ${position} -1 rest)
    string(APPEND source "${before}")
    append_source(${header})
  endwhile()
  set(source "${source}${rest}" PARENT_SCOPE)
  set(included ${included} PARENT_SCOPE)
endfunction()

string(REPLACE "," ";" BACKENDS "${BACKENDS}")
set(source "")
set(included "")
append_source(${FILE})

set(heading "\nTERCET_KERNEL(_AT[(][A-Za-z0-9_]+[)])?[ \n]")
string(REGEX MATCHALL "${heading}[a-z0-9_]+" kernels "${source}")
list(TRANSFORM kernels REPLACE "${heading}" "")
set(index 0)
foreach(kernel IN LISTS kernels)
  string(APPEND names "\"${kernel}\", ")
  string(APPEND entries "    reinterpret_cast<const void*>(${kernel}),\n")
  string(APPEND cpu_functions "cpu_entry<${kernel}>, ")
  set(flops nullptr)
  if(source MATCHES "\nTERCET_FLOPS[(]${kernel},")
    set(flops ${NAMESPACE}::${kernel}_flops)
  endif()
  string(APPEND flop_counts "${flops}, ")
  string(APPEND identities "template <>\nconstexpr KernelId kernel_id<${NAMESPACE}::${kernel}>() {\n"
         "  return {${NAMESPACE}::${NAME}_module, ${index}, ${flops}};\n}\n")
  math(EXPR index "${index} + 1")
endforeach()

set(notice "// Generated from ${FILE} by cmake/KernelModule.cmake.\n")

# Writes the module `name` to `stem`.cpp and `stem`_BACKEND.cu. A variant has a `definition`.
function(write_module name stem definition)
  set(cpu_entries "nullptr, nullptr")
  set(includes "#include \"common/device/module.h\"")
  foreach(backend IN LISTS BACKENDS)
    set(table "extern const void* const ${name}_${backend}_entries[]")
    string(APPEND tables "${table};\n")
    string(APPEND compiled_entries "{Backend::${backend}, ${name}_${backend}_entries}, ")
    file(WRITE ${stem}_${backend}.cu "${notice}#include \"common/device/${backend}/intrinsics.h\"
${definition}#include \"${FILE}\"
namespace ${NAMESPACE} {
${table} = {\n${entries}};
}\n")
  endforeach()
  if(definition)
    set(includes "${definition}#include \"common/device/cpu_entry.h\"\n#include \"${FILE}\"")
    set(cpu_entries "cpu_entries, flops")
    set(cpu_table "  static constexpr CpuEntry cpu_entries[] = {${cpu_functions}};\n")
    string(APPEND cpu_table "  static constexpr FlopCount flops[] = {${flop_counts}};\n")
  endif()
  file(WRITE ${stem}.cpp "${notice}${includes}
namespace ${NAMESPACE} {
${tables}const KernelModule& ${name}_module() {
${cpu_table}  static const KernelModule module{\"${name}\", {${names}},
      R\"opencl(${definition}${source})opencl\", {${compiled_entries}}, ${cpu_entries}};
  return module;
}
}\n")
endfunction()

if(MACRO)
  string(REPLACE "," ";" VALUES ${VALUES})
  foreach(value IN LISTS VALUES)
    write_module(${NAME}_${value} ${STEM}_${value} "#define ${MACRO} ${value}\n")
    string(APPEND declarations "const KernelModule& ${NAME}_${value}_module();\n")
    string(APPEND choices "  if (value == ${value}) return ${NAME}_${value}_module;\n")
  endforeach()
  set(getter "ModuleGetter ${NAME}_variant(int value)")
  file(WRITE ${STEM}.cpp "${notice}#include \"modules/${NAME}_module.h\"
namespace ${NAMESPACE} {
${getter} {\n${choices}  return nullptr;\n}
}\n")
  string(APPEND declarations "${getter};")
  list(GET VALUES 0 first)
  set(definition "#define ${MACRO} ${first}\n")
  string(REPLACE "::${NAME}_module," "::${NAME}_${first}_module," identities "${identities}")
else()
  write_module(${NAME} ${STEM} "")
  set(declarations "const KernelModule& ${NAME}_module();")
endif()

file(WRITE ${STEM}_module.h "${notice}#pragma once
#include \"common/device/module.h\"
namespace ${NAMESPACE} {
${declarations}
}\n")

file(WRITE ${STEM}.h "${notice}#pragma once
${definition}#include \"${FILE}\"
#include \"modules/${NAME}_module.h\"
namespace tercet {
${identities}}\n")

string(REPLACE " " "\\ " target "${STEM}.h")
string(REPLACE " " "\\ " included "${included}")
string(REPLACE ";" " " included "${included}")
file(WRITE ${STEM}.d "${target}: ${included}\n")

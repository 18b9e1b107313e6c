# Run by Kernels.cmake with ROOT, FILE, NAME, NAMESPACE, STEM and WITH_CUDA. Writes
#   STEM.h         the kernels for the cpu backend, and their identities for launch<>()
#   STEM_module.h  the declaration of NAME_module() alone
#   STEM.cpp       its kernel names, and its OpenCL source with all includes in place
#   STEM_cuda.cu   its CUDA entry points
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

set(source "")
set(included "")
append_source(${FILE})

string(REGEX MATCHALL "\nTERCET_KERNEL [a-z0-9_]+" kernels "${source}")
list(TRANSFORM kernels REPLACE "\nTERCET_KERNEL " "")
set(index 0)
foreach(kernel IN LISTS kernels)
  string(APPEND names "\"${kernel}\", ")
  string(APPEND entries "    reinterpret_cast<const void*>(${kernel}),\n")
  string(APPEND identities "template <>\nconstexpr KernelId kernel_id<${NAMESPACE}::${kernel}>() {\n"
         "  return {${NAMESPACE}::${NAME}_module, ${index}};\n}\n")
  math(EXPR index "${index} + 1")
endforeach()

set(notice "// Generated from ${FILE} by cmake/KernelModule.cmake.\n")
set(table "extern const void* const ${NAME}_cuda_entries[]")
set(cuda_entries nullptr)
if(WITH_CUDA)
  set(cuda_entries ${NAME}_cuda_entries)
  file(WRITE ${STEM}_cuda.cu "${notice}#include \"${FILE}\"
namespace ${NAMESPACE} {
${table} = {\n${entries}};
}\n")
endif()

file(WRITE ${STEM}_module.h "${notice}#pragma once
#include \"common/device/module.h\"
namespace ${NAMESPACE} {
const KernelModule& ${NAME}_module();
}\n")

file(WRITE ${STEM}.h "${notice}#pragma once
#include \"${FILE}\"
#include \"modules/${NAME}_module.h\"
namespace tercet {
${identities}}\n")

file(WRITE ${STEM}.cpp "${notice}#include \"common/device/module.h\"
namespace ${NAMESPACE} {
${table};
const KernelModule& ${NAME}_module() {
  static const KernelModule module{\"${NAME}\", {${names}}, R\"opencl(${source})opencl\",
                                   ${cuda_entries}};
  return module;
}
}\n")

string(REPLACE " " "\\ " target "${STEM}.h")
string(REPLACE " " "\\ " included "${included}")
string(REPLACE ";" " " included "${included}")
file(WRITE ${STEM}.d "${target}: ${included}\n")

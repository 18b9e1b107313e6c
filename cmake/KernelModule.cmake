# Run with the settings of one tercet_add_kernels() of Kernels.cmake. Writes
#   STEM.h           the kernels' signatures, and their identities for launch<>()
#   STEM_module.h    the declaration of NAME_module() alone
#   STEM.cpp         that module: its kernels' names and entries, and its OpenCL source with all
#                    includes in place
#   STEM_cpu.cpp     the kernels for the cpu backend
#   STEM_BACKEND.cu  the kernels for each other backend that compiles ahead of time
# With a MACRO, the last two are STEM_VALUE_..., and STEM.cpp has NAME_variant(value).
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

set(first_module ${NAME})
if(MACRO)
  list(GET VALUES 0 first)
  set(first_module ${NAME}_${first})
  set(first_definition "#define ${MACRO} ${first}\n")
endif()

set(heading "\nTERCET_KERNEL(_AT[(][A-Za-z0-9_]+[)])?[ \n]")
string(REGEX MATCHALL "${heading}[a-z0-9_]+" kernels "${source}")
list(TRANSFORM kernels REPLACE "${heading}" "")
set(index 0)
foreach(kernel IN LISTS kernels)
  string(APPEND names "\"${kernel}\", ")
  string(APPEND gpu_entries "    reinterpret_cast<const void*>(${kernel}),\n")
  set(entry cpu_entry<${kernel}>)
  if(SUITS STREQUAL with_shuffles)
    set(entry nullptr)
  endif()
  set(flops nullptr)
  if(source MATCHES "\nTERCET_FLOPS[(]${kernel},")
    set(flops ${kernel}_flops)
  endif()
  string(APPEND host_kernels "    {${entry}, ${flops}},\n")
  string(APPEND identities "template <>\nconstexpr KernelId kernel_id<${NAMESPACE}::${kernel}>() {\n"
         "  return {${NAMESPACE}::${first_module}_module, ${index}};\n}\n")
  math(EXPR index "${index} + 1")
endforeach()

# Writes the kernels of one module, and appends it to `modules` and `declarations`. `value` is that
# of the macro, if there is one.
function(add_module suffix value)
  set(name ${NAME}${suffix})
  if(MACRO)
    set(definition "#define ${MACRO} ${value}\n")
    set(option "-D${MACRO}=${value}")
  endif()
  set(includes "${definition}#include \"${FILE}\"")
  set(host nullptr)
  if(NOT MACRO OR value IN_LIST BUILT)
    set(host ${name}_host_kernels)
    set(table "extern const HostKernel ${host}[]")
    string(APPEND modules "${table};\n")
    write(${STEM}${suffix}_cpu.cpp "#include \"common/device/cpu_entry.h\"\n${includes}
namespace ${NAMESPACE} {\n${table} = {\n${host_kernels}};\n}\n")
  endif()
  foreach(backend IN LISTS BACKENDS)
    set(entries nullptr)
    if(NOT MACRO OR value IN_LIST BUILT_FOR_GPUS)
      set(entries ${name}_${backend}_entries)
      set(table "extern const void* const ${entries}[]")
      string(APPEND modules "${table};\n")
      write(${STEM}${suffix}_${backend}.cu "// ${hash}\n#include \"common/device/${backend}/intrinsics.h\"\n${includes}
namespace ${NAMESPACE} {\n${table} = {\n${gpu_entries}};\n}\n")
    endif()
    string(APPEND compiled "{Backend::${backend}, ${entries}}, ")
  endforeach()
  string(REPLACE {value} "${value}" refusal "${IF_LEFT_OUT}")
  set(modules "${modules}const KernelModule& ${name}_module() {
  static const KernelModule module{\"${name}\", ${NAME}_kernels, Suits::${SUITS}, ${NAME}_source,
      \"${option}\", ${host}, {${compiled}}, \"${refusal}\"};
  return module;\n}\n" PARENT_SCOPE)
  set(declarations "${declarations}const KernelModule& ${name}_module();\n" PARENT_SCOPE)
endfunction()

if(MACRO)
  foreach(value IN LISTS VALUES)
    add_module(_${value} ${value})
    string(APPEND choices "  if (value == ${value}) return ${NAME}_${value}_module;\n")
  endforeach()
  set(getter "ModuleGetter ${NAME}_variant(int value)")
  string(APPEND modules "${getter} {\n${choices}  return nullptr;\n}\n")
  string(APPEND declarations "${getter};\n")
else()
  add_module("" "")
endif()

write(${STEM}.cpp "#include \"modules/${NAME}_module.h\"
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
namespace tercet {\n${identities}}\n")

string(REPLACE " " "\\ " target "${STEM}.stamp")
string(REPLACE " " "\\ " included "${included}")
string(REPLACE ";" " " included "${included}")
file(WRITE ${STEM}.d "${target}: ${included}\n")
file(TOUCH ${STEM}.stamp)

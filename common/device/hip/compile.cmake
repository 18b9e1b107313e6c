# Any further arguments are flags.
function(tercet_compile_hip target source)
  cmake_path(GET source STEM name)
  file(GLOB language_files ${tercet_root}/common/device/language/*)
  add_custom_command(
    OUTPUT ${source}.o
    COMMAND ${tercet_hip_command} -I${PROJECT_SOURCE_DIR} -I${tercet_root} ${ARGN} -ffp-contract=off
            -c ${name}.cu -o ${name}.cu.o
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/generated/modules
    DEPENDS ${source} ${tercet_root}/common/device/hip/intrinsics.h ${language_files}
    COMMENT "Building HIP object ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${source}.o)
endfunction()

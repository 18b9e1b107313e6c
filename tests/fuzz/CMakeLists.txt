# One libFuzzer program for each reader. The fuzz preset instruments the libraries.
foreach(reader hex_msh hydro_deck mesh re2 waveform)
  add_executable(fuzz-${reader} fuzzer.cpp)
  target_compile_definitions(fuzz-${reader} PRIVATE TERCET_FUZZ_READER=survives_${reader})
  target_link_libraries(fuzz-${reader} PRIVATE tercet_hydro tercet_vms -fsanitize=fuzzer)
endforeach()

function(tercet_compile_raja target source)
  cmake_language(CALL tercet_compile_${tercet_raja_gpu} ${target} ${source} ${tercet_raja_flags})
endfunction()

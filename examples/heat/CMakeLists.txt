add_executable(tercet-heat main.cpp)
tercet_add_kernels(tercet-heat heat_kernels tercet::heat examples/heat/kernels.h PRECISIONS double float)
target_link_libraries(tercet-heat PRIVATE tercet_common)

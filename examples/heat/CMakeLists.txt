cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(Heat LANGUAGES CXX)
if(NOT TARGET Tercet::common)  # which Tercet's own build has
  find_package(Tercet REQUIRED)
endif()

add_executable(tercet-heat main.cpp)
tercet_add_kernels(tercet-heat heat_kernels tercet::heat kernels.h PRECISIONS double float)
target_link_libraries(tercet-heat PRIVATE Tercet::common)

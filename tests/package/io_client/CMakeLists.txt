cmake_minimum_required(VERSION 3.22)
project(uses_mixel_io LANGUAGES CXX)

if(NOT TARGET mixel::io)
  find_package(mixel REQUIRED COMPONENTS io)
endif()

add_executable(io_client io_client.cpp)
target_link_libraries(io_client PRIVATE mixel::io)

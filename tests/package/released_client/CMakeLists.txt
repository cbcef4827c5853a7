cmake_minimum_required(VERSION 3.22)
project(uses_mixel_0_1 LANGUAGES CXX)

if(NOT TARGET mixel::io)
  find_package(mixel 0.1 REQUIRED COMPONENTS io)
endif()

add_executable(released_client released_client.cpp)
set_target_properties(released_client PROPERTIES CXX_STANDARD 17)
target_link_libraries(released_client PRIVATE mixel::engine mixel::io)

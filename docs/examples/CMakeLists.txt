cmake_minimum_required(VERSION 3.22)
project(mixel_examples LANGUAGES CXX)

if(NOT TARGET mixel::engine)
  find_package(mixel 0.1 REQUIRED)
endif()

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE mixel::engine)

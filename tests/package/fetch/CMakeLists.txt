cmake_minimum_required(VERSION 3.22)
project(fetches_mixel LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(mixel GIT_REPOSITORY ${MIXEL_URL} GIT_TAG main)
FetchContent_MakeAvailable(mixel)

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE mixel::engine)

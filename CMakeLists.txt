cmake_minimum_required(VERSION 3.22)
project(mixel VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Brain MRI tissue segmentation on OpenCL")

option(MIXEL_BUILD_IO "Build mixel::io, which needs ITK" ${PROJECT_IS_TOP_LEVEL})
option(MIXEL_BUILD_TOOLS "Build the command-line programs" ${MIXEL_BUILD_IO})
option(MIXEL_BUILD_VIEWER "Build mixel-view, which needs Qt 6" OFF)
option(MIXEL_BUILD_TESTS "Build the tests" OFF)
option(MIXEL_WERROR "Treat compiler warnings as errors" OFF)
set(MIXEL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(GNUInstallDirs)
include(tools/cmake/targets.cmake)

add_subdirectory(src)
if(MIXEL_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(MIXEL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# GoogleTest's headers are compiled once, for all the programs of mixel_tests().
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
mixel_target(test_headers)
mixel_optimise(test_headers 0)
target_precompile_headers(test_headers PRIVATE
  <gmock/gmock.h> <algorithm> <cmath> <filesystem> <fstream> <future> <numeric> <random> <ranges> <span>)
target_link_libraries(test_headers PRIVATE GTest::gmock GTest::gtest_main)
set_target_properties(test_headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

mixel_add_subdirectories()

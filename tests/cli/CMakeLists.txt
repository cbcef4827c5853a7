if(NOT TARGET mixel)
  return()
endif()

find_package(nlohmann_json 3.9 REQUIRED)
mixel_tests(cli_tests mixel_common mixel_measure mixel_layers nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE
  MIXEL_CLI_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  MIXEL_PROGRAM_FOLDER="$<TARGET_FILE_DIR:mixel>" MIXEL_FAULT_LIBRARY="$<TARGET_FILE:mixel_opencl_faults>")
add_dependencies(cli_tests mixel mixel-bids mixel_opencl_faults)

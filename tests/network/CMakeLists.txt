mixel_tests(network_tests OPTIMISED mixel_network)
target_compile_definitions(network_tests PRIVATE MIXEL_SOURCE="${PROJECT_SOURCE_DIR}")

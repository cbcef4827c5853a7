if(TARGET mixel_measure)
  mixel_tests(tuning_tests mixel_measure made_up_phantom)
  target_compile_definitions(tuning_tests PRIVATE MIXEL_TUNING_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

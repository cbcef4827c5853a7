mixel_tests(quality_tests OPTIMISED mixel_api made_up_scan)

if(TARGET mixel)
  # Debian's Python is the one that sees Debian's nibabel.
  add_test(NAME Quality.faults COMMAND /usr/bin/python3 -B -m unittest -v faults_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Quality.faults PROPERTY ENVIRONMENT
    MIXEL=$<TARGET_FILE:mixel> PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/benchmarks)
  set_property(TEST Quality.faults PROPERTY LABELS accuracy)
  set_property(TEST Quality.faults PROPERTY SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endif()

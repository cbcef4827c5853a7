if(TARGET mixel)
  # Debian's Python is the one that sees Debian's nibabel.
  add_test(NAME Guides.commands COMMAND /usr/bin/python3 -B -m unittest -v guides_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Guides.commands PROPERTY ENVIRONMENT
    MIXEL=$<TARGET_FILE:mixel> PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/benchmarks)
  set_property(TEST Guides.commands PROPERTY SKIP_REGULAR_EXPRESSION "OK \\(skipped")
  set_property(TEST Guides.commands PROPERTY LABELS accuracy)
endif()

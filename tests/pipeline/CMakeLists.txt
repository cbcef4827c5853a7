mixel_tests(pipeline_tests OPTIMISED mixel_api made_up_phantom made_up_scan)

if(NOT TARGET mixel)
  return()
endif()

# These run the program, with the benchmarks' own helpers.
function(pipeline_python_test name python)
  add_test(NAME Pipeline.${name} COMMAND ${python} -B -m unittest -v ${name}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Pipeline.${name} PROPERTY ENVIRONMENT
    MIXEL=$<TARGET_FILE:mixel> PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/benchmarks)
  set_property(TEST Pipeline.${name} PROPERTY SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endfunction()

# Debian's Python is the one that sees Debian's nibabel. SimpleITK is in the module's environment.
pipeline_python_test(regions_command /usr/bin/python3)
pipeline_python_test(real_cortex /usr/bin/python3)
pipeline_python_test(real_scans /usr/bin/python3)
pipeline_python_test(real_visits /usr/bin/python3)
set_property(TEST Pipeline.real_cortex Pipeline.real_scans Pipeline.real_visits PROPERTY LABELS accuracy)
if(MIXEL_BUILD_PYTHON)
  pipeline_python_test(transforms ${Python_EXECUTABLE})
endif()

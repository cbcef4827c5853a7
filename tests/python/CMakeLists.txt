if(NOT TARGET mixel_python)
  return()
endif()

# Puts a made-up result with structures and lesions through the writer, whatever the atlas makes of a phantom.
add_executable(write_made_up_result write_made_up_result.cpp)
mixel_target(write_made_up_result)
mixel_optimise(write_made_up_result 0)
target_link_libraries(write_made_up_result PRIVATE mixel::io)
set_target_properties(write_made_up_result PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

foreach(suite IN ITEMS change control corrections dicom inputs regions results workers)
  add_test(NAME Python.${suite} COMMAND ${Python_EXECUTABLE} -m unittest -v ${suite}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Python.${suite} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
    PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/cache MIXEL_MADE_UP_RESULT=$<TARGET_FILE:write_made_up_result>)
endforeach()

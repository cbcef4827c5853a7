# The programs behind the scripts here, which .ci/run calls.
foreach(program list_programs try_registration try_variant)
  add_executable(${program} ${program}.cpp)
  mixel_target(${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE mixel_pipeline)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

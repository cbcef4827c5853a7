# The programs behind the scripts here, which .ci/run calls.
foreach(program list_programs try_registration try_variant)
  add_executable(${program} ${program}.cpp)
  mixel_target(${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  mixel_optimise(${program} 0)
  target_link_libraries(${program} PRIVATE mixel_pipeline)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

# It paints its scan from its own copy of the atlas.
add_executable(write_labels write_labels.cpp)
mixel_target(write_labels)
target_include_directories(write_labels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
mixel_optimise(write_labels 1)
target_link_libraries(write_labels PRIVATE mixel::engine mixel_atlas)
set_target_properties(write_labels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

mixel_tests(support_tests mixel_support)

add_executable(support_child child/main.cpp)
mixel_target(support_child)
target_link_libraries(support_child PRIVATE mixel_support)
set_target_properties(support_child PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_definitions(support_tests PRIVATE MIXEL_CHILD="$<TARGET_FILE_NAME:support_child>")
add_dependencies(support_tests support_child)

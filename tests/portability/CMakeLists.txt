# The programs behind the scripts here, which build them.
foreach(program list_programs try_benchmarks try_network try_registration try_variant write_labels)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  mixel_target(${program})
  mixel_optimise(${program} 1)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
foreach(program list_programs try_benchmarks try_network try_registration try_variant)
  target_link_libraries(${program} PRIVATE mixel_api made_up_phantom)
endforeach()
# It paints its scan from its own copy of the atlas.
target_link_libraries(write_labels PRIVATE mixel::engine made_up_scan)

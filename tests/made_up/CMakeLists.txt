# Images with a known truth.
foreach(name phantom scan)
  add_library(made_up_${name} STATIC ${name}.cpp)
  mixel_target(made_up_${name})
  mixel_optimise(made_up_${name} 1)
  target_include_directories(made_up_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
endforeach()
target_link_libraries(made_up_scan PUBLIC mixel_atlas)

if(NOT TARGET mixel_io)
  return()
endif()

mixel_tests(atlas_tests mixel_io mixel_atlas)
target_compile_definitions(atlas_tests PRIVATE MIXEL_ATLAS="${PROJECT_SOURCE_DIR}/volumes/atlas")

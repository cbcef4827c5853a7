if(NOT MIXEL_BUILD_IO)
  return()
endif()

mixel_layer(mixel_roofline)
target_compile_options(mixel_roofline PRIVATE -O1)
target_link_libraries(mixel_roofline PUBLIC mixel_report mixel_device)

if(NOT MIXEL_BUILD_IO)
  return()
endif()

find_package(Boost 1.71 REQUIRED)

mixel_layer(mixel_compare)
target_compile_options(mixel_compare PRIVATE -O1)
target_link_libraries(mixel_compare PUBLIC mixel_roofline mixel_engine PRIVATE Boost::headers)

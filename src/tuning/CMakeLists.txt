if(NOT MIXEL_BUILD_IO)
  return()
endif()

mixel_layer(mixel_tuning
  builder.cpp builder.hpp
  search.cpp search.hpp
)
target_compile_options(mixel_tuning PRIVATE -O1)
target_link_libraries(mixel_tuning PUBLIC mixel_compare)

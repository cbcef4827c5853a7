if(NOT MIXEL_BUILD_IO)
  return()
endif()

mixel_layer(mixel_tuning
  builder.cpp builder.hpp
  search.cpp search.hpp
)
mixel_optimise(mixel_tuning 1)
target_link_libraries(mixel_tuning PUBLIC mixel_compare)

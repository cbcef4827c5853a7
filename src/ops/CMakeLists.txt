mixel_layer(mixel_ops
  resample.cpp resample.hpp
)
target_link_libraries(mixel_ops PUBLIC mixel_compute mixel_image)

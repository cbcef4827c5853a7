find_package(Eigen3 3.3 REQUIRED NO_MODULE)
mixel_layer(mixel_image
  affine.cpp affine.hpp
  resample.cpp resample.hpp
  trilinear.hpp
  volume.cpp volume.hpp
)
target_link_libraries(mixel_image PUBLIC mixel_support Eigen3::Eigen)
mixel_vectorise(mixel_image)

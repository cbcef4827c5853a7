mixel_layer(mixel_registration
  affine_fit.cpp affine_fit.hpp
  deformation.cpp deformation.hpp
  device_work.cpp device_work.hpp
  displacement.cpp displacement.hpp
  kernels.cpp kernels.hpp
  reference.cpp reference.hpp
  work.hpp
)
target_link_libraries(mixel_registration PUBLIC mixel_compute mixel_image)
mixel_vectorise(mixel_registration)

mixel_layer(mixel_registration
  affine_fit.cpp affine_fit.hpp
  displacement.cpp displacement.hpp
  group.cpp group.hpp
  group_passes.cpp group_passes.hpp
  group_reference.cpp group_reference.hpp
  kernels.cpp kernels.hpp
  passes.cpp passes.hpp
  reference.cpp reference.hpp
)
target_link_libraries(mixel_registration PUBLIC mixel_ops)
mixel_vectorise(mixel_registration)

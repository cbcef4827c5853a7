find_package(Eigen3 3.3 REQUIRED NO_MODULE)
mixel_layer(mixel_model
  axis.cpp axis.hpp
  bias_field.hpp
  bias_fit.cpp bias_fit.hpp
  bit_mask.cpp bit_mask.hpp
  brain.cpp brain.hpp
  description.cpp description.hpp
  dimensions.hpp
  em.cpp em.hpp
  estimate.cpp estimate.hpp
  histogram.cpp histogram.hpp
  layout.cpp layout.hpp
  linear_algebra.cpp linear_algebra.hpp
  mixture.cpp mixture.hpp
  neighbourhood.cpp neighbourhood.hpp
  packed.hpp
  reference.cpp reference.hpp
  reference_voxel.cpp reference_voxel.hpp
  shared.hpp
  start_values.cpp start_values.hpp
  sums.cpp sums.hpp
  unpack.cpp unpack.hpp
  validation.cpp validation.hpp
  voxel_work.hpp
  warnings.cpp warnings.hpp
)
target_link_libraries(mixel_model PUBLIC mixel_support PRIVATE Eigen3::Eigen)
mixel_vectorise(mixel_model)

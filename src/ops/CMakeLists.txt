mixel_layer(mixel_ops
  blend.cpp blend.hpp
  blur.cpp blur.hpp
  fill.cpp fill.hpp
  histogram.cpp histogram.hpp
  kernels.cpp kernels.hpp
  mask.cpp mask.hpp
  pack.cpp pack.hpp
  parts.cpp parts.hpp
  resample.cpp resample.hpp
  rows.hpp
  shrink.cpp shrink.hpp
)
target_link_libraries(mixel_ops PUBLIC mixel_compute mixel_image mixel_model)

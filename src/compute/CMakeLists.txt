mixel_layer(mixel_compute
  arena.cpp arena.hpp
  convolution_variant.cpp convolution_variant.hpp
  device_image.cpp device_image.hpp
  ferry.cpp ferry.hpp
  kernel_variant.cpp kernel_variant.hpp
  reduction.cpp reduction.hpp
  slabs.cpp slabs.hpp
  tuning_store.cpp tuning_store.hpp
  workspace.cpp workspace.hpp
)
target_link_libraries(mixel_compute PUBLIC mixel_device)

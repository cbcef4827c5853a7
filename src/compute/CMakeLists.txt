mixel_layer(mixel_compute
  arena.cpp arena.hpp
  arguments.hpp
  convolution_variant.cpp convolution_variant.hpp
  device.cpp device.hpp
  device_image.cpp device_image.hpp
  kernel_variant.cpp kernel_variant.hpp
  program.cpp program.hpp
  queue.cpp queue.hpp
  reduction.cpp reduction.hpp
  tuning_store.cpp tuning_store.hpp
)
target_link_libraries(mixel_compute PUBLIC mixel_device)

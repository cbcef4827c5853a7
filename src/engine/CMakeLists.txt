mixel_layer(mixel_engine
  device_work.cpp device_work.hpp
  kernel_variant.cpp kernel_variant.hpp
  kernels.cpp kernels.hpp
  parameters.cpp parameters.hpp
  run.cpp run.hpp
  slabs.cpp slabs.hpp
  summation.cpp summation.hpp
  tuning_store.cpp tuning_store.hpp
  workspace.cpp workspace.hpp
)
target_link_libraries(mixel_engine PUBLIC mixel_model mixel_device)

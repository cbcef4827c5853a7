mixel_layer(mixel_engine
  brain.cpp brain.hpp
  device_work.cpp device_work.hpp
  kernels.cpp kernels.hpp
  parameters.cpp parameters.hpp
  result_memory.cpp result_memory.hpp
  run.cpp run.hpp
  summation.cpp summation.hpp
  timeline.cpp timeline.hpp
)
target_link_libraries(mixel_engine PUBLIC mixel_ops)

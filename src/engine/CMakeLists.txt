mixel_layer(mixel_engine
  device_work.cpp device_work.hpp
  kernels.cpp kernels.hpp
  parameters.cpp parameters.hpp
  run.cpp run.hpp
  slots.hpp
  solver.cpp solver.hpp
  summation.cpp summation.hpp
  timeline.cpp timeline.hpp
)
target_link_libraries(mixel_engine PUBLIC mixel_model mixel_compute)

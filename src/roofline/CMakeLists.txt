if(NOT MIXEL_BUILD_IO)
  return()
endif()

mixel_layer(mixel_roofline
  benchmarks.cpp benchmarks.hpp
  json.cpp json.hpp
  roofs.cpp roofs.hpp
  svg.cpp svg.hpp
  synthetic_brain.cpp synthetic_brain.hpp
)
mixel_optimise(mixel_roofline 1)
target_link_libraries(mixel_roofline PUBLIC mixel_report mixel_device PRIVATE mixel_atlas)

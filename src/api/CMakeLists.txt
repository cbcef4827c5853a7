mixel_layer(mixel_api
  brain_mask.cpp
  corrections.cpp
  engine.cpp
  engine_impl.cpp engine_impl.hpp
  job.cpp
)
target_link_libraries(mixel_api PUBLIC mixel_pipeline)
mixel_optimise(mixel_api 1)

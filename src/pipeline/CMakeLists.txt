mixel_layer(mixel_pipeline
  engine.cpp
  engine_impl.cpp engine_impl.hpp
  job.cpp
  pipeline.cpp
)
target_link_libraries(mixel_pipeline PUBLIC mixel_engine mixel_extraction)

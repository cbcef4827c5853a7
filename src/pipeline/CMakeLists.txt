mixel_layer(mixel_pipeline
  anatomy.cpp anatomy.hpp
  context.hpp
  pipeline.cpp pipeline.hpp
  plan.cpp plan.hpp
)
target_link_libraries(mixel_pipeline PUBLIC mixel_stages)
mixel_optimise(mixel_pipeline 1)

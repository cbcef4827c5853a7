mixel_layer(mixel_pipeline
  analysis.cpp analysis.hpp
  anatomy.cpp anatomy.hpp
  comparison.cpp comparison.hpp
  context.hpp
  cortex.cpp cortex.hpp
  groundwork.hpp
  likeness.cpp likeness.hpp
  naming.cpp naming.hpp
  pipeline.cpp pipeline.hpp
  plan.cpp plan.hpp
  regions.cpp regions.hpp
  steps.cpp steps.hpp
  visit_images.hpp
  visits.cpp visits.hpp
)
target_link_libraries(mixel_pipeline PUBLIC mixel_stages)
mixel_optimise(mixel_pipeline 1)

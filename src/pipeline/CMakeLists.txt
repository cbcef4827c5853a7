mixel_layer(mixel_pipeline
  alignment.cpp alignment.hpp
  anatomical_fit.cpp anatomical_fit.hpp
  anatomical_model.cpp anatomical_model.hpp
  appearance.cpp appearance.hpp
  atlas_priors.cpp atlas_priors.hpp
  atlas_views.cpp atlas_views.hpp
  brain_walk.hpp
  bright_lesions.cpp bright_lesions.hpp
  clusters.cpp clusters.hpp
  context.hpp
  contrast.cpp contrast.hpp
  dark_lesions.cpp dark_lesions.hpp
  engine.cpp
  engine_impl.cpp engine_impl.hpp
  enhancement.cpp enhancement.hpp
  filling.cpp filling.hpp
  head_mask.cpp head_mask.hpp
  job.cpp
  lattices.cpp lattices.hpp
  lesion_search.cpp lesion_search.hpp
  lesion_site.hpp
  lesions.cpp lesions.hpp
  neighbourhood.cpp neighbourhood.hpp
  pipeline.cpp pipeline.hpp
  placement.cpp placement.hpp
  standard_space.cpp standard_space.hpp
  stored_map.hpp
  stripped_mask.cpp stripped_mask.hpp
  structures.cpp structures.hpp
  subject.cpp subject.hpp
)
target_link_libraries(mixel_pipeline PUBLIC mixel_engine mixel_registration mixel_atlas mixel_extraction mixel_quality)
mixel_vectorise(mixel_pipeline)

mixel_layer(mixel_pipeline
  alignment.cpp alignment.hpp
  anatomical_fit.cpp anatomical_fit.hpp
  anatomical_model.cpp anatomical_model.hpp
  appearance.cpp appearance.hpp
  atlas_registration.cpp atlas_registration.hpp
  atlas_views.cpp atlas_views.hpp
  brain_mask.cpp
  brain_walk.hpp
  clusters.cpp clusters.hpp
  context.hpp
  engine.cpp
  engine_impl.cpp engine_impl.hpp
  filling.cpp filling.hpp
  job.cpp
  lattices.cpp lattices.hpp
  lesion_marks.cpp lesion_marks.hpp
  lesion_search.cpp lesion_search.hpp
  lesions.cpp lesions.hpp
  pipeline.cpp pipeline.hpp
  priors.cpp priors.hpp
  region_vote.cpp region_vote.hpp
  standard_space.cpp standard_space.hpp
  stored_map.hpp
  structures.cpp structures.hpp
  subject.cpp subject.hpp
  white_level.cpp white_level.hpp
)
target_link_libraries(mixel_pipeline PUBLIC mixel_engine mixel_registration mixel_atlas mixel_stages mixel_quality)
mixel_vectorise(mixel_pipeline)

mixel_layer(mixel_stages
  align/motion.cpp align/motion.hpp
  align/subject.cpp align/subject.hpp
  find/blanks.cpp find/blanks.hpp
  find/contrast.cpp find/contrast.hpp
  find/labelling.cpp find/labelling.hpp
  find/mask.cpp find/mask.hpp
  find/overview.cpp find/overview.hpp
  find/pose.cpp find/pose.hpp
  find/sighting.cpp find/sighting.hpp
  find/slices.cpp find/slices.hpp
  find/survey.cpp find/survey.hpp
  find/unexplained.cpp find/unexplained.hpp
  register/atlas_registration.cpp register/atlas_registration.hpp
  register/atlas_views.cpp register/atlas_views.hpp
  fit/anatomical_model.cpp fit/anatomical_model.hpp
  fit/appearance.cpp fit/appearance.hpp
  fit/priors.cpp fit/priors.hpp
  lesions/evidence.cpp lesions/evidence.hpp
  lesions/filling.cpp lesions/filling.hpp
  lesions/given.cpp lesions/given.hpp
  lesions/inventory.cpp lesions/inventory.hpp
  lesions/lesions.cpp lesions/lesions.hpp
  lesions/marks.cpp lesions/marks.hpp
  name/reference.cpp name/reference.hpp
  name/region_vote.cpp name/region_vote.hpp
  name/structures.cpp name/structures.hpp
  correct/corrections.cpp correct/corrections.hpp
  correct/forcing.cpp correct/forcing.hpp
  correct/mask.cpp correct/mask.hpp
  cortex/box.hpp
  cortex/feet.cpp cortex/feet.hpp
  cortex/means.cpp cortex/means.hpp
  cortex/parcels.cpp cortex/parcels.hpp
  cortex/ribbon.cpp cortex/ribbon.hpp
  cortex/shades.cpp cortex/shades.hpp
  cortex/standard_thickness.cpp cortex/standard_thickness.hpp
  cortex/thickness.cpp cortex/thickness.hpp
  judge/causes.cpp judge/causes.hpp
  judge/evidence.hpp
  judge/examination.cpp judge/examination.hpp
  judge/fit_measures.cpp judge/fit_measures.hpp
  judge/image_measures.cpp judge/image_measures.hpp
  judge/limits.cpp judge/limits.hpp
  judge/local_means.cpp judge/local_means.hpp
  judge/measures.hpp
  judge/misfit.cpp judge/misfit.hpp
  judge/opinion.cpp judge/opinion.hpp
  judge/probes.cpp judge/probes.hpp
  judge/samples.cpp judge/samples.hpp
  judge/sampling.cpp judge/sampling.hpp
  judge/verdict.cpp judge/verdict.hpp
  judge/voxels.hpp
  change/consensus.cpp change/consensus.hpp
  change/cortex_change.cpp change/cortex_change.hpp
  change/difference.cpp change/difference.hpp
  change/lesion_change.cpp change/lesion_change.hpp
  change/midway.cpp change/midway.hpp
  change/visit_view.hpp
  change/volumes.cpp change/volumes.hpp
  regions/background.cpp regions/background.hpp
  regions/map_motion.cpp regions/map_motion.hpp
  regions/tabulation.cpp regions/tabulation.hpp
  kernels.cpp kernels.hpp
  standard_space.cpp standard_space.hpp
  stored_map.hpp
  totals.hpp
)
target_link_libraries(mixel_stages PUBLIC mixel_engine mixel_network mixel_registration mixel_atlas)
mixel_vectorise(mixel_stages)
mixel_optimise(mixel_stages 2)
# As one file, this layer would keep a build waiting on one core.
set_target_properties(mixel_stages PROPERTIES UNITY_BUILD_BATCH_SIZE 8)

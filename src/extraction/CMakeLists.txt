mixel_layer(mixel_extraction
  bias.cpp bias.hpp
  brain_mask.cpp brain_mask.hpp
  brightest_way.cpp brightest_way.hpp
  crew.cpp crew.hpp
  envelope.cpp envelope.hpp
  flat_head.cpp flat_head.hpp
  min_cut.cpp min_cut.hpp
  morphology.cpp morphology.hpp
  parts.cpp parts.hpp
  plausibility.cpp plausibility.hpp
  quantiles.cpp quantiles.hpp
  region.cpp region.hpp
  resample.cpp resample.hpp
  survey.cpp survey.hpp
  tissue.cpp tissue.hpp
  volume.hpp
  white_matter.cpp white_matter.hpp
)
target_link_libraries(mixel_extraction PUBLIC mixel_support PRIVATE mixel_image)
mixel_vectorise(mixel_extraction)

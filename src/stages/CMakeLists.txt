mixel_layer(mixel_stages
  contrast.cpp contrast.hpp
  find.cpp find.hpp
  labelling.cpp labelling.hpp
  mask.cpp mask.hpp
  overview.cpp overview.hpp
  pose.cpp pose.hpp
  slices.cpp slices.hpp
  survey.cpp survey.hpp
)
target_link_libraries(mixel_stages PUBLIC mixel_network)
mixel_vectorise(mixel_stages)

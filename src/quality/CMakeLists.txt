mixel_layer(mixel_quality
  evidence.hpp
  limits.cpp limits.hpp
  measures.cpp measures.hpp
  misfit.cpp misfit.hpp
  samples.cpp samples.hpp
  verdict.cpp verdict.hpp
)
target_link_libraries(mixel_quality PUBLIC mixel_model mixel_registration mixel_atlas)

find_package(ZLIB REQUIRED)

mixel_layer(mixel_atlas
  atlas.cpp atlas.hpp
  built_in.cpp
  parts.cpp parts.hpp
  regions.cpp regions.hpp
)
mixel_embed(mixel_atlas embedded_atlas volumes/atlas *.nii.gz *.tsv)
target_link_libraries(mixel_atlas PUBLIC mixel_image PRIVATE ZLIB::ZLIB)

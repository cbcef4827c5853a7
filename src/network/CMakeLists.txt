mixel_layer(mixel_network
  classes.hpp
  inference.cpp inference.hpp
  kernels.cpp kernels.hpp
  network.cpp network.hpp
  reference.cpp reference.hpp
)
mixel_embed(mixel_network embedded_network volumes/network *.f16 *.tsv)
target_link_libraries(mixel_network PUBLIC mixel_ops)
mixel_vectorise(mixel_network)

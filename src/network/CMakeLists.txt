mixel_layer(mixel_network
  classes.hpp
  device_work.cpp device_work.hpp
  kernels.cpp kernels.hpp
  network.cpp network.hpp
  reference.cpp reference.hpp
  work.hpp
)
mixel_embed(mixel_network embedded_network volumes/network *.f16 *.tsv)
target_link_libraries(mixel_network PUBLIC mixel_ops)
mixel_vectorise(mixel_network)

mixel_layer(mixel_support)
target_link_libraries(mixel_support PUBLIC Threads::Threads)

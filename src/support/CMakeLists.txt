mixel_layer(mixel_support)
target_link_libraries(mixel_support PUBLIC Threads::Threads)
target_compile_definitions(mixel_support PRIVATE MIXEL_VERSION="${PROJECT_VERSION}")

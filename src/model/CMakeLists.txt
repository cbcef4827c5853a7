find_package(Eigen3 3.3 REQUIRED NO_MODULE)
mixel_layer(mixel_model)
target_link_libraries(mixel_model PUBLIC mixel_support PRIVATE Eigen3::Eigen)

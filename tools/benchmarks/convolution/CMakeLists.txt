add_executable(mixel-convolution main.cpp)
mixel_target(mixel-convolution)
mixel_optimise(mixel-convolution 1)
target_link_libraries(mixel-convolution PRIVATE mixel_common mixel_measure mixel_layers)
# So that it also runs from the bin/ folder of a bundle.
mixel_relative_rpath(mixel-convolution $ORIGIN/../lib)

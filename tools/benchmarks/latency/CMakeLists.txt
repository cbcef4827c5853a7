add_executable(mixel-latency main.cpp)
mixel_target(mixel-latency)
mixel_optimise(mixel-latency 1)
target_link_libraries(mixel-latency PRIVATE mixel_common mixel_layers)
# So that it also runs from the bin/ folder of a bundle.
mixel_relative_rpath(mixel-latency $ORIGIN/../lib)

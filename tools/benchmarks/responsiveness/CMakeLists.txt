file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mixel-responsiveness ${sources})
mixel_target(mixel-responsiveness)
mixel_optimise(mixel-responsiveness 1)
target_link_libraries(mixel-responsiveness PRIVATE mixel_common mixel_layers)
# So that it also runs from the bin/ folder of a bundle.
mixel_relative_rpath(mixel-responsiveness $ORIGIN/../lib)

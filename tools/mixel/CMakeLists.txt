file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(mixel ${sources})
mixel_target(mixel)
# The layers and not the shared libraries: the program starts sooner, and carries all that it needs.
target_link_libraries(mixel PRIVATE mixel_common mixel_roofline mixel_compare mixel_tuning mixel_layers)
mixel_install_program(mixel MANUAL)
install(DIRECTORY ../slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/mixel USE_SOURCE_PERMISSIONS)

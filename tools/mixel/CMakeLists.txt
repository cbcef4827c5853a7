find_package(nlohmann_json 3.9 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(mixel ${sources})
mixel_target(mixel)
# The layers and not the shared libraries: the program starts sooner, and carries all that it needs.
target_link_libraries(mixel PRIVATE mixel_common mixel_support nlohmann_json::nlohmann_json)

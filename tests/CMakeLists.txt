find_package(GTest REQUIRED)
include(GoogleTest)
mixel_add_subdirectories()

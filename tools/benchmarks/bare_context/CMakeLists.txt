find_package(OpenCL 1.1 REQUIRED)

add_executable(mixel-bare-context main.cpp)
mixel_target(mixel-bare-context)
target_include_directories(mixel-bare-context PRIVATE ${PROJECT_SOURCE_DIR}/src)
mixel_optimise(mixel-bare-context 1)
target_link_libraries(mixel-bare-context PRIVATE OpenCL::OpenCL)

find_package(OpenCL 1.1 REQUIRED)
find_package(CLBlast REQUIRED)

set(kernel_folder ${PROJECT_SOURCE_DIR}/cl_kernels)
set(embed_script ${PROJECT_SOURCE_DIR}/tools/cmake/embed_kernels.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${kernel_folder}/*.cl)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${kernel_folder} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${kernels} ${embed_script}
  VERBATIM)

mixel_layer(mixel_device)
target_sources(mixel_device PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(mixel_device PUBLIC mixel_support OpenCL::OpenCL PRIVATE clblast)

find_package(OpenCL 1.1 REQUIRED)
find_package(CLBlast REQUIRED)

set(kernel_folder ${PROJECT_SOURCE_DIR}/cl_kernels)
set(embed_script ${PROJECT_SOURCE_DIR}/tools/cmake/embed_kernels.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${kernel_folder}/*.cl ${kernel_folder}/*.h)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${kernel_folder} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${kernels} ${embed_script}
  VERBATIM)

mixel_layer(mixel_device
  buffer.cpp buffer.hpp
  cost_model.cpp cost_model.hpp
  discovery.cpp discovery.hpp
  embedded_kernels.hpp
  gemm.cpp gemm.hpp
  handles.hpp
  in_flight.cpp in_flight.hpp
  memory_account.cpp memory_account.hpp
  nvidia_resources.cpp nvidia_resources.hpp
  opencl.cpp opencl.hpp
  process_guard.cpp process_guard.hpp
  program.cpp program.hpp
  program_cache.cpp program_cache.hpp
  scheduler.cpp scheduler.hpp
  selection.cpp selection.hpp
  self_test.cpp
  session.cpp session.hpp
  state.hpp
)
target_sources(mixel_device PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(mixel_device PUBLIC mixel_support OpenCL::OpenCL PRIVATE clblast)

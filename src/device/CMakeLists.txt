find_package(OpenCL 1.1 REQUIRED)
find_package(CLBlast REQUIRED)

mixel_layer(mixel_device
  buffer.cpp buffer.hpp
  cost_model.cpp cost_model.hpp
  discovery.cpp discovery.hpp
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
mixel_embed(mixel_device embedded_kernels cl_kernels *.cl *.h)
target_link_libraries(mixel_device PUBLIC mixel_support OpenCL::OpenCL PRIVATE clblast)

find_package(OpenCL 1.1 REQUIRED)
find_package(Eigen3 3.3 REQUIRED NO_MODULE)

mixel_layer(mixel_device
  buffer.cpp buffer.hpp
  cost_model.cpp cost_model.hpp
  discovery.cpp discovery.hpp
  eigen_multiplier.cpp
  gemm.cpp gemm.hpp
  handles.hpp
  in_flight.cpp in_flight.hpp
  memory_account.cpp memory_account.hpp
  multiplier.hpp
  nvidia_resources.cpp nvidia_resources.hpp
  opencl.cpp opencl.hpp
  pocl_room.hpp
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
target_link_libraries(mixel_device PUBLIC mixel_support OpenCL::OpenCL PRIVATE Eigen3::Eigen)
target_compile_definitions(mixel_device PUBLIC MIXEL_HAS_CLBLAST=$<BOOL:${MIXEL_USE_CLBLAST}>)
if(MIXEL_USE_CLBLAST)
  find_package(CLBlast REQUIRED)
  target_sources(mixel_device PRIVATE clblast_multiplier.cpp)
  target_link_libraries(mixel_device PRIVATE clblast)
endif()

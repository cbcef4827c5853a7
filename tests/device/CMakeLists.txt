# See faults/opencl_faults.cpp. Other tests find it with $<TARGET_FILE:mixel_opencl_faults>.
find_package(OpenCL 1.1 REQUIRED)
if(WIN32)
  add_library(mixel_opencl_faults OBJECT faults/opencl_faults.cpp)
else()
  add_library(mixel_opencl_faults SHARED faults/opencl_faults.cpp)
endif()
mixel_target(mixel_opencl_faults)
target_include_directories(mixel_opencl_faults PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(mixel_opencl_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mixel_opencl_faults PROPERTIES
  CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

# Linked before the OpenCL loader, it takes the loader's calls as if it were preloaded.
mixel_tests(device_tests mixel_opencl_faults mixel_device)

# Without its SIGFPE handler, as on ARM, PoCL installs the others at the first compilation and not at start-up.
add_test(NAME Session.LateSignalHandlers COMMAND device_tests --gtest_filter=*SignalHandlers*)
set_tests_properties(Session.LateSignalHandlers PROPERTIES ENVIRONMENT POCL_SIGFPE_HANDLER=0)

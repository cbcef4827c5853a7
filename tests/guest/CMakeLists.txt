# The engine alone, so that the sanitizers have little to build.
mixel_tests(guest_tests mixel_opencl_faults mixel_api made_up_phantom made_up_scan)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # See footprint_test.cpp.
  target_link_options(guest_tests PRIVATE LINKER:--wrap=mmap,--wrap=munmap)
endif()

add_test(NAME Guest.TheGuideShowsTheExample COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-guide)
mixel_add_subdirectories()

# The engine alone, so that the sanitizers have little to build.
mixel_tests(guest_tests mixel_api made_up_phantom)

add_test(NAME Guest.TheGuideShowsTheExample COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-guide)
mixel_add_subdirectories()

if(NOT TARGET mixel_view OR NOT TARGET mixel)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(MIXEL_XVFB_RUN xvfb-run REQUIRED)

# One CTest test, so that one X server does for all.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(view_tests ${sources})
mixel_target(view_tests)
target_include_directories(view_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
mixel_optimise(view_tests 0)
target_compile_definitions(view_tests PRIVATE
  MIXEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" MIXEL_VIEW="$<TARGET_FILE:mixel-view>" MIXEL="$<TARGET_FILE:mixel>")
add_dependencies(view_tests mixel mixel-view)
target_link_libraries(view_tests PRIVATE mixel_view mixel_support Qt6::Test GTest::gtest made_up_phantom)
set_target_properties(view_tests PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
# A server that resets after its last client signals xvfb-run, which can make that fail as it cleans up.
add_test(NAME Viewer.InARealWindow COMMAND ${MIXEL_XVFB_RUN} --auto-servernum
  "--server-args=-screen 0 1400x1000x24 -noreset" $<TARGET_FILE:view_tests>)
# The cost starts it early, so that it does not end the run alone.
set_tests_properties(Viewer.InARealWindow PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=xcb COST 10)

if(NOT MIXEL_BUILD_VIEWER)
  return()
endif()
find_package(Qt6 6.2 QUIET COMPONENTS Widgets)
if(NOT Qt6_FOUND)
  message(FATAL_ERROR "mixel-view needs Qt 6 Widgets. Install it, or configure with -DMIXEL_BUILD_VIEWER=OFF.")
endif()
find_package(nlohmann_json 3.9 REQUIRED)

# All but main(), so that the tests can drive the window.
add_library(mixel_view STATIC
  application.cpp application.hpp
  change_window.cpp change_window.hpp
  dialogs.cpp dialogs.hpp
  display_panel.cpp display_panel.hpp
  edit_bar.cpp edit_bar.hpp
  editor.cpp editor.hpp
  edits.cpp edits.hpp
  history.cpp history.hpp
  model_panel.cpp model_panel.hpp
  notes_box.cpp notes_box.hpp
  outlines.cpp outlines.hpp
  places.cpp places.hpp
  readout.cpp readout.hpp
  region_list.cpp region_list.hpp
  result_files.cpp result_files.hpp
  result_panel.cpp result_panel.hpp
  review_panel.cpp review_panel.hpp
  saved_settings.cpp saved_settings.hpp
  scan.cpp scan.hpp
  scene.cpp scene.hpp
  segmenter.cpp segmenter.hpp
  slice_view.cpp slice_view.hpp
  study.cpp study.hpp
  voxel_axes.cpp voxel_axes.hpp
  window.cpp window.hpp window_files.cpp window_menus.cpp
  worker.cpp worker.hpp
)
mixel_target(mixel_view)
target_include_directories(mixel_view PUBLIC ${PROJECT_SOURCE_DIR}/tools)
# Deleting a large lesion visits millions of voxels on the GUI thread.
mixel_optimise(mixel_view 2)
# Qt's headers take longer to compile than all of this.
set_target_properties(mixel_view PROPERTIES UNITY_BUILD ON)
target_link_libraries(mixel_view PUBLIC mixel::io Qt6::Widgets Threads::Threads PRIVATE mixel_support nlohmann_json::nlohmann_json)

add_executable(mixel-view main.cpp)
mixel_target(mixel-view)
mixel_optimise(mixel-view 1)
target_link_libraries(mixel-view PRIVATE mixel_view mixel_common)
mixel_install_program(mixel-view SHARED MANUAL)

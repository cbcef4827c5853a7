if(NOT MIXEL_BUILD_IO)
  return()
endif()

find_package(Boost 1.71 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(TURBOJPEG_INCLUDE_DIR turbojpeg.h REQUIRED)
find_library(TURBOJPEG_LIBRARY turbojpeg REQUIRED)

mixel_layer(mixel_report
  album.cpp album.hpp
  anatomy_sections.cpp anatomy_sections.hpp
  batch_note.cpp batch_note.hpp
  batch_scans.cpp
  change_history.cpp
  change_load.cpp
  change_page.cpp change_page.hpp
  change_pictures.cpp change_pictures.hpp
  change_save.cpp
  change_tables.cpp change_tables.hpp
  chart.cpp chart.hpp
  cohort.cpp cohort.hpp
  cohort_changes.cpp
  cohort_charts.cpp
  cohort_likeness.cpp cohort_likeness.hpp
  cohort_outliers.cpp
  cohort_page.cpp
  cohort_picture.cpp cohort_picture.hpp
  cohort_row.cpp cohort_row.hpp
  cohort_table.cpp cohort_table.hpp
  colours.hpp
  corrections_file.cpp
  cortex_section.cpp cortex_section.hpp
  decision.cpp
  earlier_files.cpp
  file_plan.cpp file_plan.hpp
  hemisphere_views.cpp hemisphere_views.hpp
  hidden_path.cpp hidden_path.hpp
  html.cpp html.hpp
  intensities.cpp intensities.hpp
  json.cpp json.hpp
  label_tables.cpp label_tables.hpp
  lesion_table.cpp lesion_table.hpp
  load.cpp
  methods_section.cpp methods_section.hpp
  mosaic.cpp mosaic.hpp
  outline.cpp outline.hpp
  picture.cpp picture.hpp
  quality_sections.cpp quality_sections.hpp
  region_files.cpp
  region_page.cpp region_page.hpp
  region_report.cpp
  result_prefix.hpp
  run.cpp run.hpp
  save.cpp
  segmentation_page.cpp segmentation_page.hpp
  sides.hpp
  slicing.cpp slicing.hpp
  statistics.cpp statistics.hpp
  trace.cpp trace.hpp
  transforms.cpp transforms.hpp
)
target_include_directories(mixel_report SYSTEM PRIVATE ${TURBOJPEG_INCLUDE_DIR})
mixel_optimise(mixel_report 2)
mixel_vectorise(mixel_report)
target_link_libraries(mixel_report
  PUBLIC mixel_settings mixel_support fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE mixel_image Boost::headers ${TURBOJPEG_LIBRARY})

if(NOT MIXEL_BUILD_TOOLS)
  return()
endif()

find_package(Boost 1.71 REQUIRED)
# Neither has a CMake package in Debian.
find_path(MIXEL_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(MIXEL_CSV_LIBRARY csv REQUIRED)
find_path(MIXEL_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(MIXEL_UTF8PROC_LIBRARY utf8proc REQUIRED)

mixel_layer(mixel_study
  batch.cpp batch.hpp
  bids.cpp bids.hpp
  bids_ignore.cpp bids_ignore.hpp
  channels.cpp channels.hpp
  cohort.cpp cohort.hpp
  dates.cpp dates.hpp
  delivery.cpp delivery.hpp
  derived_files.cpp derived_files.hpp
  dicom_studies.cpp dicom_studies.hpp
  engine_pool.cpp engine_pool.hpp
  folder_walk.cpp folder_walk.hpp
  ledger.cpp ledger.hpp
  listener.hpp
  participants.cpp participants.hpp
  recipe.cpp recipe.hpp
  rerun.cpp rerun.hpp
  run_lock.cpp run_lock.hpp
  scan_job.cpp scan_job.hpp
  scan_list.cpp scan_list.hpp
  shown_paths.cpp shown_paths.hpp
  stored_statistics.cpp stored_statistics.hpp
  summary.cpp summary.hpp
  table_file.cpp table_file.hpp
  text.cpp text.hpp
  visits.cpp visits.hpp
  workers.cpp workers.hpp
)
target_include_directories(mixel_study SYSTEM PRIVATE ${MIXEL_CSV_INCLUDE_DIR} ${MIXEL_UTF8PROC_INCLUDE_DIR})
mixel_optimise(mixel_study 1)
target_link_libraries(mixel_study PUBLIC mixel_report
  PRIVATE mixel_api Boost::headers ${MIXEL_CSV_LIBRARY} ${MIXEL_UTF8PROC_LIBRARY})

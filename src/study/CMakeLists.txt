if(NOT MIXEL_BUILD_TOOLS)
  return()
endif()

find_package(Boost 1.71 REQUIRED)

mixel_layer(mixel_study
  batch.cpp batch.hpp
  bids.cpp bids.hpp
  cohort.cpp cohort.hpp
  engine_pool.cpp engine_pool.hpp
  folder_walk.cpp folder_walk.hpp
  ledger.cpp ledger.hpp
  listener.hpp
  recipe.cpp recipe.hpp
  scan_job.cpp scan_job.hpp
  scan_list.cpp scan_list.hpp
  summary.cpp summary.hpp
  text.cpp text.hpp
  workers.cpp workers.hpp
)
target_link_libraries(mixel_study PUBLIC mixel_report PRIVATE mixel_pipeline Boost::headers)

if(NOT MIXEL_BUILD_IO)
  return()
endif()

find_package(Boost 1.71 REQUIRED)

mixel_layer(mixel_compare
  agreement.cpp agreement.hpp
  comparison.cpp comparison.hpp
  json.cpp json.hpp
  measure.cpp measure.hpp
  overlap.cpp overlap.hpp
  page.cpp page.hpp
  tables.cpp tables.hpp
  task.cpp task.hpp
)
mixel_optimise(mixel_compare 1)
target_link_libraries(mixel_compare PUBLIC mixel_roofline mixel_pipeline PRIVATE Boost::headers)

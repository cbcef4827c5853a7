if(NOT MIXEL_BUILD_IO)
  return()
endif()

find_package(Boost 1.71 REQUIRED)

mixel_layer(mixel_measure
  compare/agreement.cpp compare/agreement.hpp
  compare/comparison.cpp compare/comparison.hpp
  compare/json.cpp compare/json.hpp
  compare/measure.cpp compare/measure.hpp
  compare/overlap.cpp compare/overlap.hpp
  compare/page.cpp compare/page.hpp
  compare/tables.cpp compare/tables.hpp
  compare/task.cpp compare/task.hpp
  roofline/benchmarks.cpp roofline/benchmarks.hpp
  roofline/json.cpp roofline/json.hpp
  roofline/roofs.cpp roofline/roofs.hpp
  roofline/svg.cpp roofline/svg.hpp
  roofline/synthetic_brain.cpp roofline/synthetic_brain.hpp
  tuning/builder.cpp tuning/builder.hpp
  tuning/search.cpp tuning/search.hpp
)
mixel_optimise(mixel_measure 1)
target_link_libraries(mixel_measure PUBLIC mixel_report mixel_api PRIVATE Boost::headers)

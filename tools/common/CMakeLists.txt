# What the programs share. It calls the public API and leaves it to each program to link the layers or the
# shared libraries after it.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.71 REQUIRED COMPONENTS program_options)

add_library(mixel_common STATIC
  arguments.cpp arguments.hpp
  console.cpp console.hpp
  engine_opening.cpp engine_opening.hpp
  kernel_table.cpp kernel_table.hpp
  manual.cpp manual.hpp
  process.cpp process.hpp
  remedies.cpp remedies.hpp
  result_summary.cpp result_summary.hpp
  segment_options.cpp segment_options.hpp
  usage.cpp usage.hpp
)
mixel_target(mixel_common)
target_include_directories(mixel_common PUBLIC ${PROJECT_SOURCE_DIR}/tools)
mixel_optimise(mixel_common 1)
target_link_libraries(mixel_common PUBLIC mixel_support PRIVATE Boost::program_options)

if(NOT MIXEL_BUILD_IO)
  return()
endif()

find_package(fmt 8 REQUIRED)

mixel_layer(mixel_settings
  settings.cpp
  table.cpp
)
mixel_optimise(mixel_settings 1)
target_link_libraries(mixel_settings PUBLIC mixel_io PRIVATE mixel_support fmt::fmt)

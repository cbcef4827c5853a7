mixel_layer(mixel_support
  address_space.cpp address_space.hpp
  background.hpp
  checksum.hpp
  class_name.hpp
  contrast_name.hpp
  cortex_figures.hpp
  embedded_files.hpp
  glob.hpp
  json_file.hpp
  lobes.hpp
  pages.cpp pages.hpp
  parse_number.hpp
  path_text.hpp
  platform.cpp platform.hpp
  platform_posix.cpp
  platform_windows.cpp
  readable.hpp
  replace_file.cpp replace_file.hpp
  span.hpp
  text.hpp
  text_file.cpp text_file.hpp
  thickness_colours.hpp
  thread_pool.cpp thread_pool.hpp
  version.cpp
  wide_vectors.hpp
  words.hpp
  workers.cpp workers.hpp
)
target_link_libraries(mixel_support PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(mixel_support PRIVATE MIXEL_VERSION="${PROJECT_VERSION}")

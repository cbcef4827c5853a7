mixel_layer(mixel_support
  class_name.hpp
  parallel.cpp parallel.hpp
  platform.cpp platform.hpp
  replace_file.cpp replace_file.hpp
  thread_pool.cpp thread_pool.hpp
  version.cpp
  workers.cpp workers.hpp
)
target_link_libraries(mixel_support PUBLIC Threads::Threads)
target_compile_definitions(mixel_support PRIVATE MIXEL_VERSION="${PROJECT_VERSION}")

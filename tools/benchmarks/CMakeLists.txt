mixel_add_subdirectories()

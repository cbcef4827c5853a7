add_executable(mixel-fast
  classes.cpp classes.hpp
  command_line.cpp command_line.hpp
  flirt.cpp flirt.hpp
  inputs.cpp inputs.hpp
  main.cpp
  maps.cpp maps.hpp
  model.cpp model.hpp
  number_file.cpp number_file.hpp
  outputs.cpp outputs.hpp
)
mixel_target(mixel-fast)
target_link_libraries(mixel-fast PRIVATE mixel_common mixel_layers)
mixel_install_program(mixel-fast MANUAL)

add_executable(mixel-bids main.cpp)
mixel_target(mixel-bids)
target_link_libraries(mixel-bids PRIVATE mixel_batch_run mixel_layers)
mixel_install_program(mixel-bids MANUAL)

# mixel-bids shares this.
add_library(mixel_batch_run STATIC batch_run.cpp batch_run.hpp)
mixel_target(mixel_batch_run)
mixel_optimise(mixel_batch_run 1)
target_link_libraries(mixel_batch_run PUBLIC mixel_common mixel_study)

add_executable(mixel
  batch.cpp
  change.cpp
  commands.hpp
  compare.cpp
  compile_helper.cpp compile_helper.hpp
  devices.cpp
  main.cpp
  one_run.cpp one_run.hpp
  regions.cpp
  roofline.cpp
  score.cpp
  segment.cpp
  timed_subject.cpp timed_subject.hpp
  tune.cpp
)
mixel_target(mixel)
mixel_optimise(mixel 1)
# The layers and not the shared libraries: the program starts sooner, and carries all that it needs.
target_link_libraries(mixel PRIVATE mixel_batch_run mixel_measure mixel_layers)
mixel_install_program(mixel MANUAL)
install(DIRECTORY ../slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/mixel USE_SOURCE_PERMISSIONS)

# One program has the tests of src/compute, src/ops and the kernels of src/stages, which share their inputs.
# tests/portability/check-oclgrind runs those of the kernels too.
mixel_tests(stages_tests OPTIMISED mixel_opencl_faults mixel_stages)
file(GLOB lower_layers CONFIGURE_DEPENDS ../compute/*.cpp ../ops/*.cpp)
target_sources(stages_tests PRIVATE ${lower_layers})

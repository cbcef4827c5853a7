mixel_tests(extraction_tests OPTIMISED mixel_extraction)
if(TARGET mixel_io)
  add_subdirectory(scans)
endif()

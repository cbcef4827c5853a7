mixel_tests(extraction_tests mixel_extraction)
if(TARGET mixel_io)
  add_subdirectory(scans)
endif()

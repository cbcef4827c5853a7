mixel_tests(mask_tests OPTIMISED mixel_api made_up_scan)
if(TARGET mixel_io)
  add_subdirectory(scans)
endif()

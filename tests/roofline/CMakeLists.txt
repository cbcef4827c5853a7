if(TARGET mixel_roofline)
  mixel_tests(roofline_tests mixel_roofline mixel_pipeline)
endif()

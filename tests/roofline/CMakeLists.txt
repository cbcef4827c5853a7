if(TARGET mixel_measure)
  mixel_tests(roofline_tests mixel_measure)
endif()

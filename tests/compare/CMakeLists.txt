if(TARGET mixel_measure)
  mixel_tests(compare_tests mixel_measure)
endif()

if(TARGET mixel_compare)
  mixel_tests(compare_tests mixel_compare)
endif()

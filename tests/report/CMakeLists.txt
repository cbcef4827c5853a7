if(MIXEL_BUILD_IO)
  mixel_tests(report_tests mixel_report)
endif()

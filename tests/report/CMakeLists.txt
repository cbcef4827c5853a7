if(MIXEL_BUILD_IO)
  find_package(ZLIB REQUIRED)
  mixel_tests(report_tests mixel_report ZLIB::ZLIB)
endif()

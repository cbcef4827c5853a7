if(MIXEL_BUILD_IO)
  find_package(ZLIB REQUIRED)
  mixel_tests(report_tests mixel_report mixel_api ZLIB::ZLIB)
endif()

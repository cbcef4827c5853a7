mixel_tests(extraction_scan_tests mixel_extraction mixel_io)
target_compile_definitions(extraction_scan_tests PRIVATE MIXEL_SCANS="${PROJECT_SOURCE_DIR}/../shared/data")

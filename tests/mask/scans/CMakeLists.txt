mixel_tests(mask_scan_tests mixel_api mixel_io)
target_compile_definitions(mask_scan_tests PRIVATE MIXEL_SCANS="${PROJECT_SOURCE_DIR}/../shared/data")

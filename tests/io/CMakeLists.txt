if(NOT TARGET mixel_io)
  return()
endif()

# The reference library and zlib check the outputs, and GDCM compresses the DICOM files that the tests make.
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)  # Debian's GDCM reports each optional program that is not installed.
find_package(ITK 5 REQUIRED COMPONENTS ITKGDCM)
find_package(ZLIB REQUIRED)
mixel_tests(io_tests mixel_io mixel_support ${MIXEL_NIFTI_LIBRARY} ZLIB::ZLIB gdcmMSFF)
target_include_directories(io_tests SYSTEM PRIVATE ${MIXEL_NIFTI_INCLUDE_DIR} ${ITK_INCLUDE_DIRS})
target_compile_definitions(io_tests PRIVATE MIXEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

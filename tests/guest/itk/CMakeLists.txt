if(NOT MIXEL_BUILD_IO)
  return()
endif()
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)  # Debian's GDCM reports each optional program that is not installed.
find_package(ITK 5 REQUIRED COMPONENTS ITKCommon)
mixel_tests(itk_tests mixel::engine ITKCommon made_up_phantom)
target_include_directories(itk_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})

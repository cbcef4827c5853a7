set(CMAKE_MESSAGE_LOG_LEVEL WARNING)  # Debian's GDCM reports each optional program that is not installed.
find_package(ITK 5 REQUIRED COMPONENTS ITKIOGDCM ITKIONRRD ITKIOMeta)
find_package(DCMTK REQUIRED CONFIG)
file(GLOB dictionary_folders ${DCMTK_DIR}/../../../share/*dcmtk* /usr/share/*dcmtk*)
find_file(MIXEL_DICOM_DICTIONARY dicom.dic PATHS ${dictionary_folders} NO_CMAKE_FIND_ROOT_PATH REQUIRED)

add_executable(mixel-itk-reader main.cpp dicom_segmentation.cpp dicom_tags.cpp itk_image.cpp limits.cpp)
mixel_target(mixel-itk-reader)
target_include_directories(mixel-itk-reader PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(mixel-itk-reader SYSTEM PRIVATE ${ITK_INCLUDE_DIRS} ${DCMTK_INCLUDE_DIRS})
if(WIN32)
  # The libraries open files by narrow names, which this makes UTF-8.
  target_sources(mixel-itk-reader PRIVATE utf8.rc)
  target_link_options(mixel-itk-reader PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endif()
# Its time goes in ITK and GDCM, and their headers are slow to optimise.
mixel_optimise(mixel-itk-reader 1)
target_link_libraries(mixel-itk-reader PRIVATE mixel_support Boost::headers fmt::fmt ITKIOGDCM ITKIONRRD ITKIOMeta gdcmMSFF
  DCMTK::dcmiod DCMTK::dcmdata DCMTK::ofstd)
set_target_properties(mixel-itk-reader PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/mixel
  INSTALL_RPATH "$ORIGIN/../../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS mixel-itk-reader RUNTIME DESTINATION libexec/mixel)
configure_file(${MIXEL_DICOM_DICTIONARY} ${PROJECT_BINARY_DIR}/libexec/mixel/dicom.dic COPYONLY)
install(FILES ${MIXEL_DICOM_DICTIONARY} DESTINATION libexec/mixel)

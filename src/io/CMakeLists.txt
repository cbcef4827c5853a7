if(NOT MIXEL_BUILD_IO)
  return()
endif()

# Debian's NIFTIConfig.cmake names programs that the -dev package does not install, and ISA-L has no CMake package.
find_path(MIXEL_NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(MIXEL_NIFTI_LIBRARY nifti2 REQUIRED)
find_path(MIXEL_ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(MIXEL_ISAL_LIBRARY isal REQUIRED)
find_package(ZLIB REQUIRED)

mixel_layer(mixel_io)
target_include_directories(mixel_io SYSTEM PRIVATE ${MIXEL_NIFTI_INCLUDE_DIR} ${MIXEL_ISAL_INCLUDE_DIR})
target_link_libraries(mixel_io PRIVATE mixel_support ${MIXEL_NIFTI_LIBRARY} ${MIXEL_ISAL_LIBRARY} ZLIB::ZLIB)

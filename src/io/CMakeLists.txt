if(NOT MIXEL_BUILD_IO)
  return()
endif()

# Debian's NIFTIConfig.cmake names programs that the -dev package does not install, and ISA-L has no CMake package.
find_path(MIXEL_NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(MIXEL_NIFTI_LIBRARY nifti2 REQUIRED)
find_path(MIXEL_ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(MIXEL_ISAL_LIBRARY isal REQUIRED)
find_package(Boost 1.71 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(ZLIB REQUIRED)

mixel_layer(mixel_io
  atlas_read.cpp
  bids_name.cpp
  conform.cpp
  dicom_choice.cpp dicom_choice.hpp
  dicom_geometry.cpp dicom_geometry.hpp
  dicom_kind.cpp dicom_kind.hpp
  dicom_origin.hpp
  dicom_read.cpp dicom_read.hpp
  dicom_scan.cpp dicom_scan.hpp
  dicom_segmentation.cpp dicom_segmentation.hpp
  dicom_segments.cpp dicom_segments.hpp
  dicom_sorter.cpp dicom_sorter.hpp
  file_names.cpp file_names.hpp
  geometry.cpp
  input_stream.cpp input_stream.hpp
  itk_client.cpp itk_client.hpp
  itk_read.cpp itk_read.hpp
  itk_reader/protocol.hpp itk_reader/segmentation_protocol.hpp
  leftovers.cpp leftovers.hpp
  lps.hpp
  mgh_header.cpp mgh_header.hpp
  nifti_header.cpp nifti_header.hpp
  nifti_read.cpp nifti_read.hpp
  nifti_space.cpp nifti_space.hpp
  output_set.cpp
  output_stream.cpp output_stream.hpp
  read.cpp
  series_name.cpp series_name.hpp
  sidecars.cpp
  staged_files.cpp staged_files.hpp
  subject.cpp
  text.hpp
  voxels.cpp voxels.hpp
)
mixel_vectorise(mixel_io)
target_include_directories(mixel_io SYSTEM PRIVATE ${MIXEL_NIFTI_INCLUDE_DIR} ${MIXEL_ISAL_INCLUDE_DIR})
target_link_libraries(mixel_io PRIVATE mixel_image mixel_support ${MIXEL_NIFTI_LIBRARY} ${MIXEL_ISAL_LIBRARY} ZLIB::ZLIB
  Boost::headers fmt::fmt nlohmann_json::nlohmann_json)

# For make_atlas(), which is public, so the atlas's own headers stay out of sight.
target_link_libraries(mixel_io INTERFACE $<LINK_ONLY:mixel_atlas>)

# ITK and GDCM are linked only by the program mixel-itk-reader (a target of that name), which mixel_io starts when it
# meets DICOM, NRRD or MetaImage. It is looked for in libexec/mixel/, beside or up to two folders above the program or
# shared library that holds mixel_io. An install or a bundle must have it there, with the libraries that it needs.
add_subdirectory(itk_reader)
add_dependencies(mixel_io mixel-itk-reader)

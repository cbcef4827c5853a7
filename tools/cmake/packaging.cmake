# Documentation to install, and the Debian package: cpack --config build/CPackConfig.cmake

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/volumes TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The mixel project")
set(CPACK_PACKAGE_DESCRIPTION "Segments brain MRI into CSF, grey matter and white matter on any OpenCL device.
This package holds the programs, the shared libraries and their headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# A driver is loaded at run time, so dpkg-shlibdeps cannot see it. It may also come from a vendor's installer.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)

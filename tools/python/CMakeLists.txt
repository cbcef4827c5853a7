if(NOT MIXEL_BUILD_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED NO_CMAKE_FIND_ROOT_PATH)
find_package(Boost 1.71 REQUIRED)
find_package(fmt REQUIRED)

nanobind_add_module(mixel_python NB_SUPPRESS_WARNINGS
  analysis.cpp analysis.hpp
  arrays.cpp arrays.hpp
  joint_analysis.cpp joint_analysis.hpp
  module.cpp
  open_subject.cpp open_subject.hpp
  result_state.cpp result_state.hpp
)
mixel_target(mixel_python)
target_link_libraries(mixel_python PRIVATE mixel_layers fmt::fmt Boost::headers)
mixel_own_runtime(mixel_python)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(mixel_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Keeps clang-tidy off it.

# The package as the tests import it: put BUILD/python on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/mixel)
set_target_properties(mixel_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS mixel/*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

if(SKBUILD)
  install(TARGETS mixel_python DESTINATION mixel COMPONENT python)
  install(TARGETS mixel DESTINATION mixel/bin COMPONENT python)
  install(TARGETS mixel-itk-reader DESTINATION mixel/libexec/mixel COMPONENT reader)
  install(FILES ${MIXEL_DICOM_DICTIONARY} DESTINATION mixel/libexec/mixel COMPONENT reader)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION mixel/licences RENAME mixel COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/volumes/atlas/COPYING DESTINATION mixel/licences RENAME atlas COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/volumes/network/NOTICE DESTINATION mixel/licences RENAME network COMPONENT python)
  file(GLOB nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${nanobind_licence} DESTINATION mixel/licences RENAME nanobind COMPONENT python)
endif()

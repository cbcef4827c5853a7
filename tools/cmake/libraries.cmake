# The shared libraries, linked from the layers' objects, and the CMake package that finds them.

function(mixel_shared_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE_NAME;EXPORT_NAME" "LAYERS;NEEDS")
  add_library(${target} SHARED)
  add_library(mixel::${arg_EXPORT_NAME} ALIAS ${target})
  target_link_libraries(${target} PUBLIC ${arg_NEEDS} PRIVATE ${arg_LAYERS})
  foreach(layer IN LISTS arg_LAYERS)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${layer}>)
  endforeach()
  target_compile_features(${target} INTERFACE cxx_std_17)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Before 1.0, a minor version may change the layout of the API's structs.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${arg_FILE_NAME} EXPORT_NAME ${arg_EXPORT_NAME} LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  mixel_relative_rpath(${target} $ORIGIN)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
  install(TARGETS ${target} EXPORT mixel_targets)
endfunction()

set(engine_layers mixel_api mixel_pipeline mixel_stages mixel_engine mixel_registration mixel_atlas mixel_network
  mixel_ops mixel_model mixel_compute mixel_image mixel_device mixel_support)
set(io_layers mixel_report mixel_settings mixel_io)

mixel_shared_library(mixel_shared FILE_NAME mixel EXPORT_NAME engine LAYERS ${engine_layers})
if(MIXEL_BUILD_IO)
  mixel_shared_library(mixel_io_shared FILE_NAME mixel-io EXPORT_NAME io LAYERS ${io_layers} NEEDS mixel_shared)
  mixel_relative_rpath(mixel-itk-reader)
  # Everything, statically, for the programs.
  add_library(mixel_layers INTERFACE)
  target_link_libraries(mixel_layers INTERFACE ${io_layers} ${engine_layers})
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mixel)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/mixelConfig.cmake.in mixelConfig.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(mixelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT mixel_targets NAMESPACE mixel:: FILE mixelTargets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/mixelConfig.cmake ${PROJECT_BINARY_DIR}/mixelConfigVersion.cmake
  DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/mixel TYPE INCLUDE)

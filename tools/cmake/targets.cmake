# Settings and helpers that every mixel target shares.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A target is one translation unit. That is quickest from cold, and users then build what CI has tried.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(MIXEL_SANITIZE)
  add_compile_options(-fsanitize=${MIXEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${MIXEL_SANITIZE})
endif()

# Each library that is loaded for nothing delays the start.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_link_options(LINKER:--as-needed)
endif()

if(MSVC)
  add_compile_options(/bigobj /utf-8 /permissive- /Zc:__cplusplus /Zc:preprocessor)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
elseif(MINGW)
  # A unity file has more sections than the usual object format can count.
  add_compile_options(-Wa,-mbig-obj)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX)
endif()

# A shared fmt would throw and format with another libstdc++.
if(MIXEL_STATIC_RUNTIME)
  add_compile_definitions(FMT_HEADER_ONLY)
endif()

find_package(Threads REQUIRED)

# Warnings and the public headers; nothing of src/.
function(mixel_target name)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  if(MSVC)
    target_compile_options(${name} PRIVATE /W3 $<$<BOOL:${MIXEL_WERROR}>:/WX>)
  else()
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
      -Wno-missing-field-initializers $<$<BOOL:${MIXEL_WERROR}>:-Werror>)
  endif()
endfunction()

# Lowers the optimisation of code whose speed is not worth the time to compile. A level above 0 is for release builds.
function(mixel_optimise name level)
  # Unoptimised code has so many sections that MinGW's linker takes minutes.
  if(NOT MSVC AND NOT (MINGW AND level EQUAL 0))
    target_compile_options(${name} PRIVATE $<$<OR:$<CONFIG:Release>,$<EQUAL:${level},0>>:-O${level}>)
  endif()
endfunction()

# Under MIXEL_STATIC_RUNTIME, links libstdc++ in and hides it, so that a driver or a host program keeps its own.
function(mixel_own_runtime name)
  if(MIXEL_STATIC_RUNTIME)
    target_link_options(${name} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-Bsymbolic,--gc-sections)
  endif()
endfunction()

# One folder of src/ as a static library of the given files. Programs and tests link these; the shared libraries
# are made of them. src/ is on no include path: each layer has a folder of headers that forward to its own, so a
# target sees the layers that it links and no others.
function(mixel_layer name)
  add_library(${name} STATIC ${ARGN})
  mixel_target(${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(headers ${ARGN})
  list(FILTER headers INCLUDE REGEX "\\.hpp$")
  foreach(header IN LISTS headers)
    set(forwarder ${CMAKE_CURRENT_BINARY_DIR}/headers/${folder}/${header})
    file(CONFIGURE OUTPUT ${forwarder} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"\n")
  endforeach()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/headers)
  target_compile_definitions(${name} PRIVATE MIXEL_BUILDING INTERFACE MIXEL_STATIC)
endfunction()

# Lets GCC vectorise loops that compare floats, and at -O2 those of unknown length. It changes no result.
function(mixel_vectorise target)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-trapping-math -fvect-cost-model=dynamic>)
endfunction()

# Compiles the files of a folder that match the patterns into a target, as a function of support/embedded_files.hpp.
function(mixel_embed target function folder)
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_files.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${ARGN})
  list(JOIN files "," names)
  list(TRANSFORM files PREPEND ${folder}/)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DFILES=${names} -DNAME=${function} -DOUTPUT=${source}
      -DSHORT_LITERALS=${MSVC} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(NOT MSVC)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  endif()
endfunction()

# One folder of tests/ as a GoogleTest program, linked to the given targets. Give OPTIMISED if it computes with
# Eigen: the linker keeps the program's own copy of each inline function, for the libraries too.
function(mixel_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "" "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  mixel_target(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  if(arg_OPTIMISED)
    mixel_optimise(${name} 1)
  else()
    mixel_optimise(${name} 0)
    target_precompile_headers(${name} REUSE_FROM test_headers)
  endif()
  target_link_libraries(${name} PRIVATE ${arg_UNPARSED_ARGUMENTS} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
endfunction()

# Adds each folder here that has a CMakeLists.txt.
function(mixel_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# One search path for the build tree and the installation. CMake would otherwise pad the former with empty
# entries, which make the loader search the current folder.
function(mixel_relative_rpath name)
  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Installs a program. SHARED: it links the shared libraries. MANUAL: also install the manual page and the bash
# completion that it prints for --manual and --completion.
function(mixel_install_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED;MANUAL" "" "")
  if(arg_SHARED)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    mixel_relative_rpath(${name} $ORIGIN/${libraries} $ORIGIN/../lib)
  else()
    mixel_own_runtime(${name})
  endif()
  install(TARGETS ${name})
  if(NOT arg_MANUAL OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(manual ${CMAKE_CURRENT_BINARY_DIR}/${name}.1)
  set(completion ${CMAKE_CURRENT_BINARY_DIR}/${name}.bash)
  add_custom_command(TARGET ${name} POST_BUILD BYPRODUCTS ${manual} ${completion}
    COMMAND ${name} --manual > ${manual}
    COMMAND ${name} --completion > ${completion}
    VERBATIM)
  install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name})
endfunction()

# Writes every .cl and .h file under FOLDER into one C++ source:
#   cmake -DFOLDER=cl_kernels -DOUTPUT=embedded_kernels.cpp -P embed_kernels.cmake

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.cl ${FOLDER}/*.h)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", \"${escaped}\"},\n")
endforeach()

file(WRITE ${OUTPUT} "// Generated from cl_kernels/ by embed_kernels.cmake.
#include \"device/embedded_kernels.hpp\"

std::span<const mixel::device::EmbeddedFile> mixel::device::embedded_kernels() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")

#pragma once

#include <string>

namespace mixel::io::test {

/// The headers of the clean volume of nifti_maker.hpp. The voxels follow, unless `rest` names another file.
inline std::string nrrd_header(const std::string& encoding, const std::string& rest = "",
                               const std::string& type = "short", const std::string& sizes = "7 6 5") {
  return "NRRD0004\ntype: " + type + "\ndimension: 3\nspace: right-anterior-superior\nsizes: " + sizes +
         "\nspace directions: (1,0,0) (0,1.5,0) (0,0,2)\nendian: little\nencoding: " + encoding +
         "\nspace origin: (-3,-4,-5)\n" + rest + "\n";
}

inline std::string metaimage_header(const std::string& more = "", const std::string& data_file = "LOCAL") {
  return "ObjectType = Image\nNDims = 3\nBinaryData = True\nTransformMatrix = -1 0 0 0 -1 0 0 0 1\n"
         "Offset = 3 4 -5\nElementSpacing = 1 1.5 2\nDimSize = 7 6 5\n" +
         more + "ElementType = MET_SHORT\nElementDataFile = " + data_file + "\n";
}

}  // namespace mixel::io::test

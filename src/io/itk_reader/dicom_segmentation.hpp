#pragma once

#include <string>
#include <string_view>

namespace mixel::io::reader {

/// The bytes of a DICOM Segmentation (PS3.3 A.51), from a request as segmentation_protocol.hpp lays it out.
/// Throws std::runtime_error.
std::string encode_segmentation(std::string_view request);

}  // namespace mixel::io::reader

#pragma once

#include <filesystem>
#include <vector>

#include "io/itk_reader/protocol.hpp"

namespace mixel::io::reader {

/// The grey-level slices of a DICOM file that are MR or have a place in the scanner; none for a report, a
/// screenshot or a DICOMDIR. ITK gives only the first frame's tags, so these come from GDCM. Throws if the
/// file is damaged.
std::vector<protocol::Frame> list_frames(const std::filesystem::path& path);

}  // namespace mixel::io::reader

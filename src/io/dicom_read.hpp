#pragma once

#include <filesystem>

#include "mixel/io/read.hpp"

namespace mixel::io {

/// Reads one series of a folder, or a multi-frame file.
Volume read_dicom(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace mixel::io

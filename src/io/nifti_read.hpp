#pragma once

#include <filesystem>

#include "io/file_names.hpp"
#include "mixel/cancel.hpp"
#include "mixel/io/volume.hpp"

namespace mixel::io {

/// Reads NIfTI-1, NIfTI-2, Analyze or MGH, which differ only in their headers.
Volume read_nifti(const std::filesystem::path& path, const VolumeName& name, const CancelToken& cancel);

}  // namespace mixel::io

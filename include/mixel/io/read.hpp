#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/export.hpp"
#include "mixel/io/series.hpp"
#include "mixel/io/volume.hpp"

namespace mixel::io {

struct ReadOptions {
  /// Which DICOM series: its Series::index. Needed only if the folder has several. Ignored for other formats.
  std::optional<std::size_t> series;
  CancelToken cancel;
  /// In place of `series`: the arguments of choose_series().
  std::optional<SeriesChoice> choice;
  Contrast contrast = Contrast::t1;
};

/// Reads a NIfTI, Analyze, MGH, NRRD or MetaImage file, a DICOM folder, or one multi-frame DICOM file.
/// Throws InputError, which names the path, or Cancelled. It may be called from several threads at once.
MIXEL_API Volume read_volume(const std::filesystem::path& path, const ReadOptions& options = {});

/// The geometry that read_volume() gives a file with this NIfTI header, for voxels that are already in
/// memory. Adds to `warnings`, and throws InputError.
MIXEL_API Geometry nifti_geometry(std::string_view header, std::vector<std::string>& warnings);

/// The path less its suffix ("a/t1.nii.gz" gives "a/t1") if the name is a volume file's, in either case; else
/// nothing. Both halves of a .hdr/.img pair count. The file need not exist.
MIXEL_API std::optional<std::filesystem::path> strip_volume_suffix(const std::filesystem::path& path);

}  // namespace mixel::io

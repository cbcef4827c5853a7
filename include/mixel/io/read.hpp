#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/export.hpp"
#include "mixel/io/volume.hpp"

namespace mixel::io {

struct ReadOptions {
  /// Which DICOM series: its Series::index. Needed only if the folder has several. Ignored for other formats.
  std::optional<std::size_t> series;
  CancelToken cancel;
};

/// Reads a NIfTI, Analyze, MGH, NRRD or MetaImage file, a DICOM folder, or one multi-frame DICOM file.
/// Throws InputError, which names the path, or Cancelled. It may be called from several threads at once.
MIXEL_API Volume read_volume(const std::filesystem::path& path, const ReadOptions& options = {});

/// One stack of DICOM slices. Echoes and image types that share a series UID are separate stacks.
struct Series {
  /// Its place in the list, from 1.
  std::size_t index = 0;
  /// The scanner's series number.
  int number = 0;
  /// Free text from the files, in UTF-8: show it to the user, but keep it out of outputs.
  std::string description;
  std::array<std::size_t, 3> size{};
};

/// The image series in a folder and its subfolders, by series number. Throws InputError or Cancelled.
MIXEL_API std::vector<Series> list_series(const std::filesystem::path& folder,
                                          const CancelToken& cancel = {});

/// The path less its suffix ("a/t1.nii.gz" gives "a/t1") if the name is a volume file's, in either case; else
/// nothing. Both halves of a .hdr/.img pair count. The file need not exist.
MIXEL_API std::optional<std::filesystem::path> strip_volume_suffix(const std::filesystem::path& path);

}  // namespace mixel::io

#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "io/itk_client.hpp"
#include "mixel/io/read.hpp"

namespace mixel::io {

struct Slice : protocol::Frame {
  /// In DicomScan::files.
  std::size_t file = 0;
  /// In mm along the stack's normal.
  double depth = 0;
};

/// Parallel slices of one series, echo and image type.
struct Stack {
  /// By depth. Each place has one slice, and any others that lie there too.
  std::vector<std::vector<Slice>> places;

  const Slice& first() const { return places.front().front(); }
};

struct DicomScan {
  std::vector<std::filesystem::path> files;
  /// Files that begin like DICOM but could not be parsed, or could not be opened.
  std::vector<std::filesystem::path> unreadable;
  std::vector<Stack> stacks;

  std::vector<Series> series() const;
};

/// Goes by the first bytes, since DICOM files have any name.
bool looks_like_dicom(const std::filesystem::path& file);

/// Sorts the slices of one file, or of all files under a folder, into stacks.
DicomScan scan_dicom(const std::filesystem::path& path, ItkClient& itk, const CancelToken& cancel);

}  // namespace mixel::io

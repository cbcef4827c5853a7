#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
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
  /// One for each stack.
  std::vector<Series> series;
  /// MR pictures without a position.
  std::vector<Slice> unplaced;
};

/// Goes by the first bytes, since DICOM files have any name.
bool looks_like_dicom(const std::filesystem::path& file);

/// The file itself, or all files under a folder, in order. Links are followed.
std::vector<std::string> files_under(const std::filesystem::path& path, const CancelToken& cancel);

/// Sorts the files' slices into stacks.
DicomScan scan_dicom(const std::vector<std::string>& files, ItkClient& itk, const CancelToken& cancel);

}  // namespace mixel::io

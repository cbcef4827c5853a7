#pragma once

#include <filesystem>
#include <vector>

#include "io/dicom_scan.hpp"
#include "mixel/io/geometry.hpp"

namespace mixel::io {

/// The images that a volume was read from, for a Segmentation to refer to.
struct DicomOrigin {
  struct Image {
    std::filesystem::path file;
    protocol::Frame frame;
  };
  /// One for each slice of the volume.
  std::vector<Image> slices;

  static Geometry attach(Geometry geometry, const DicomScan& scan, const Stack& stack) {
    auto origin = std::make_shared<DicomOrigin>();
    for (const auto& place : stack.places)
      origin->slices.push_back({absolute(scan.files[place.front().file]), place.front()});
    geometry.dicom_ = std::move(origin);
    return geometry;
  }
  /// Null unless it was read from DICOM.
  static const DicomOrigin* of(const Geometry& geometry) { return geometry.dicom_.get(); }
};

}  // namespace mixel::io

#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mixel/export.hpp"
#include "mixel/image.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/io/series.hpp"

namespace mixel::io {

/// Voxels and their place in the world. Copies share the voxels, which never change.
class Volume {
 public:
  Volume() = default;
  /// `voxels` holds geometry.grid().voxels() values of `type`.
  Volume(std::shared_ptr<const void> voxels, ScalarType type, Geometry geometry,
         std::vector<std::string> warnings = {}, std::shared_ptr<const Series> series = {})
      : voxels_(std::move(voxels)),
        type_(type),
        geometry_(std::move(geometry)),
        warnings_(std::move(warnings)),
        series_(std::move(series)) {}

  /// Valid while this volume or a copy of it lives. The type is the file's own unless the values had to be
  /// scaled. NaN and infinities are as stored.
  ImageView view() const { return {voxels_.get(), type_, geometry_.grid()}; }
  const Geometry& geometry() const { return geometry_; }
  /// What was odd about the file, for the user. They hold no path and no text from the file.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// What it was read from; null unless that is DICOM.
  const std::shared_ptr<const Series>& series() const { return series_; }

 private:
  std::shared_ptr<const void> voxels_;
  ScalarType type_ = ScalarType::float32;
  Geometry geometry_;
  std::vector<std::string> warnings_;
  std::shared_ptr<const Series> series_;
};

/// Brings a mask, channel or prior onto the first image's geometry. Differences of rounding are accepted, and
/// another axis order is reoriented. Another grid is an InputError that shows both and calls the volume
/// `name`.
MIXEL_API Volume conform(const Volume& volume, const Geometry& target, const std::string& name);

}  // namespace mixel::io

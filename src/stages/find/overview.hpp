#pragma once

#include "image/volume.hpp"
#include "ops/shrink.hpp"
#include "stages/find/survey.hpp"

namespace mixel::stages {

/// The darkest intensity, and one above all but the brightest voxels.
ops::Limits limits_of(const ImageView& image);

/// An image on its way to the device, with what the host has seen in a sample of it.
struct Scan {
  /// The limits are needed only to find a brain. Throws InputError for what is no image.
  Scan(Queue& queue, DeviceImage image, bool with_limits);

  /// The value of voxels that show nothing: a stripped image's background, or else the darkest.
  float background() const { return static_cast<float>(surveyed.background.value_or(limits.low)); }
  /// What the networks are shown for those voxels.
  float dark() const { return shown.storage == voxels.storage ? background() : limits.low; }

  /// As ops::scan_of() gives it.
  DeviceImage voxels;
  /// The same, unless the background is as bright as tissue, as around a z-scored brain. It is then NaN here.
  DeviceImage shown;
  Survey surveyed;
  ops::Limits limits;
};

/// A scan in cells of about that size, from 0 to 1 between the limits. The cells are larger if there would be
/// more than `most_cells`.
DeviceImage overview(Queue& queue, const DeviceImage& scan, ops::Limits limits, double cell_mm,
                     std::size_t most_cells);

/// In an overview, what differs from the background by this much is part of the subject.
inline constexpr float least_signal = 0.12F;

/// The median of an overview's corners.
float background_of(const image::Volume& cells);

}  // namespace mixel::stages
